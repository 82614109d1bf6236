"""The output folder: one writer, a report replaced whole, and nobody else's file touched."""

import hashlib
import json
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from boundkit.checks.files import drafts_in, write_draft
from boundkit.terms import InputError

SIGNATURE = "Drawn by boundkit"  # in every file that is drawn, so that it can be known again
_SIGNED = {
    ".html": '<meta name="generator" content="{}">',
    ".md": "\n<!-- {} -->",
    ".pdf": "/Creator ({})",
    ".svg": "<dc:title>{}</dc:title>",
    ".tex": "% {}. Needs",
}
_MAIN_FILES = ("report.html", "report.md", "results.json")
_FOLDERS = ("figures", "tables")
_MANIFEST = ".boundkit-files.json"
_LOCK = ".boundkit-lock"


@contextmanager
def held(out: Path) -> Iterator[None]:
    """Make the folder, find out now if a report could not be written, and keep other runs out.

    A thread may hold a folder again inside the block.
    """
    with ExitStack() as stack:
        with _writing(out):
            out.mkdir(parents=True, exist_ok=True)
            _refuse_foreign(out, _MAIN_FILES)
            stack.enter_context(FileLock(out.resolve() / _LOCK, timeout=0, is_singleton=True))
            for folder in [out, *(out / x for x in _FOLDERS if os.path.lexists(out / x))]:
                write_draft(folder, b"").unlink()
        yield


def publish(out: Path, files: Mapping[str, bytes]) -> None:
    """Replace the earlier report with these files, or on any failure leave it as it was."""
    manifest = json.dumps({name: _checksum(content) for name, content in files.items()}).encode()
    with held(out), _writing(out):
        _refuse_foreign(out, files)
        wanted = {out / name: content for name, content in {**files, _MANIFEST: manifest}.items()}
        try:
            new = {path: _draft(path, content) for path, content in wanted.items()}
            changed = [*_unchanged(out, but=files), *new]
            old = {path: _draft(path, path.read_bytes()) for path in changed if path.exists()}
            with _uninterrupted(), ExitStack() as undo:
                for path in changed:
                    _put(new.get(path), path)
                    undo.callback(_put, old.get(path), path)
                undo.pop_all()
        finally:
            for folder in (".", *_FOLDERS):
                for draft in drafts_in(out / folder):
                    draft.unlink(missing_ok=True)


def _draft(path: Path, content: bytes) -> Path:
    path.parent.mkdir(exist_ok=True)
    return write_draft(path.parent, content)


def _put(draft: Path | None, path: Path) -> None:
    if draft:
        draft.replace(path)
    else:
        path.unlink(missing_ok=True)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _refuse_foreign(out: Path, names: Iterable[str]) -> None:
    for path in (out / name for name in names):
        if os.path.lexists(path) and not (path.is_file() and _is_ours(path)):
            raise InputError(
                f"`out` already holds {path}, which boundkit did not write; "
                "move it, or choose another folder"
            )


def _is_ours(path: Path) -> bool:
    """By the signature in the place where it is written, and not by a mention of it."""
    content = path.read_bytes()
    if path.suffix != ".json":
        return _SIGNED[path.suffix].format(SIGNATURE).encode() in content
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        return False
    match stored:
        case {"format_version": _, "kind": _, "study": _, "versions": {"boundkit": _}}:
            return True
    return False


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
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except Timeout as error:
        raise InputError(
            f"`out` {out} is in use by another run; wait for it, or choose another folder"
        ) from error
    except FileExistsError as error:
        raise InputError(f"`out` needs {error.filename} to be a folder, not a file") from error
    except OSError as error:
        place = f" ({error.filename2})" if error.filename2 else ""
        raise InputError(f"`out` {out} cannot be written: {error.strerror}{place}") from error


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Only the main thread ever receives it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)
