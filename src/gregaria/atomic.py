"""Write a file so that readers see all of it or none of it."""

import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

_ABANDONED_SECONDS = 600  # no write takes this long


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Safe against a kill, a full disk and a second writer: the last whole file wins."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def remove_abandoned(folder: Path) -> None:
    """Delete what writers that were killed outright left anywhere under `folder`."""
    for partial in folder.rglob(".*.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()
