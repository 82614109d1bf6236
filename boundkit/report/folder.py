"""The output folder: a report is replaced whole, and nobody else's file is touched."""

import hashlib
import json
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from boundkit.checks.files import drafts_in, write_draft
from boundkit.terms import InputError

SIGNATURE = "Drawn by boundkit"  # in every file that is drawn, so that it can be known again
_MAIN_FILES = ("report.html", "report.md", "results.json")
_FOLDERS = ("figures", "tables")
_MANIFEST = ".boundkit-files.json"


def prepare(out: Path) -> None:
    """Make the folder, and find out now if a report could not be written to it."""
    with _blaming(out):
        out.mkdir(parents=True, exist_ok=True)
        for folder in [out, *(out / name for name in _FOLDERS if os.path.lexists(out / name))]:
            write_draft(folder, b"").unlink()
        _refuse_foreign(out, _MAIN_FILES)


def publish(out: Path, files: Mapping[str, bytes]) -> None:
    """Write every file beside its place first, so that a failure leaves the earlier report."""
    manifest = {name: _checksum(content) for name, content in files.items()}
    drafts: dict[Path, Path] = {}
    with _blaming(out):
        _refuse_foreign(out, files)
        stale = _unchanged(out, but=files)
        try:
            for name, content in {**files, _MANIFEST: json.dumps(manifest).encode()}.items():
                path = out / name
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = write_draft(path.parent, content)
            with _uninterrupted():
                for path, draft in drafts.items():
                    draft.replace(path)
                for path in stale:
                    path.unlink(missing_ok=True)
        finally:
            for folder in (".", *_FOLDERS):
                for draft in drafts_in(out / folder):
                    draft.unlink(missing_ok=True)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _refuse_foreign(out: Path, names: Iterable[str]) -> None:
    for name in names:
        path = out / name
        signature = '"format_version"' if name == "results.json" else SIGNATURE
        if path.exists() and not (path.is_file() and signature.encode() in path.read_bytes()):
            raise InputError(
                f"`out` already holds {path}, which boundkit did not write; "
                "move it, or choose another folder"
            )


def _unchanged(out: Path, but: Mapping[str, bytes]) -> list[Path]:
    """The earlier report's figures and tables that are still just as they were written."""
    try:
        manifest = dict(json.loads((out / _MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return []
    present = {f"{name}/{path.name}": path for name in _FOLDERS for path in out.glob(f"{name}/*")}
    return [
        path
        for name, path in present.items()
        if name in manifest and name not in but and manifest[name] == _checksum(path.read_bytes())
    ]


@contextmanager
def _blaming(out: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise InputError(f"`out` needs {error.filename} to be a folder, not a file") from error
    except OSError as error:
        raise InputError(f"`out` {out} cannot be written: {error.strerror}") from error


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Only the main thread ever receives it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)
