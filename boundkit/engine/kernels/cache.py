"""Compiled kernels on disk. Whatever is wrong with the disk costs a compilation, and no more.

numba's own cache numbers its files in an index that it does not lock, so racing processes can pair
one signature with another's machine code. It also trusts what it reads, and notices a change only
in a kernel's own file. Here a file is named after all that its code depends on, and starts with a
checksum, so it needs no index and no lock.
"""

# mypy: disable-error-code="no-untyped-call"

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.serialize import dumps

_SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "plan.py"]
_SOURCE_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()


class _Files:
    """In place of numba's `IndexDataCacheFile`. A key holds a signature and a processor."""

    def __init__(self, folder: str, name: str):
        self._folder, self._name = Path(folder), name

    def load(self, key: object) -> Any:
        path = self._path(key)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, _, code = stored.partition(b"\n")
        return pickle.loads(code) if checksum == _checksum(path, code) else None

    def save(self, key: object, compiled: Any) -> None:
        path, code = self._path(key), dumps(compiled)
        path.write_bytes(_checksum(path, code) + b"\n" + code)

    def _path(self, key: object) -> Path:
        made_from = f"{key} {_SOURCE_HASH} {numba.__version__}".encode()
        return self._folder / f"{self._name}.{hashlib.sha256(made_from).hexdigest()[:20]}.nbc"


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).hexdigest().encode()


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]):
        super().__init__(function)
        files: Any = _Files(self.cache_path, self._impl.filename_base)
        self._cache_file = files

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def cache_for(function: Callable[..., Any]) -> Any:
    """numba picks the folder: `NUMBA_CACHE_DIR`, beside the package, or the user's cache folder."""
    try:
        return _Cache(function)
    except RuntimeError:  # none of them can be written
        return NullCache()
