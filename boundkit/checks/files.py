"""Writing a file so that a reader finds the old content or the new, never a part."""

import os
import uuid
from pathlib import Path

_DRAFT_SUFFIX = ".boundkit-draft"


def write_draft(folder: Path, content: bytes) -> Path:
    """A new hidden file, safe on disk, to be renamed into place."""
    draft = folder / f".{uuid.uuid4().hex}{_DRAFT_SUFFIX}"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        draft.unlink(missing_ok=True)
        raise
    return draft


def drafts_in(folder: Path) -> list[Path]:
    """Those being written, and any that a killed run left behind."""
    return list(folder.glob(f".*{_DRAFT_SUFFIX}"))


def write_atomically(path: Path, content: bytes) -> None:
    draft = write_draft(path.parent, content)
    try:
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
