"""A file of compiled code that any number of jobs, on any number of nodes, may want at once."""

import hashlib
from contextlib import ExitStack, suppress
from pathlib import Path

from gregaria.atomic import write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_LONGEST_WAIT_SECONDS = 120


class StoredCode:
    """The path must name all that determines the code, so that racing writers write the same thing."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, ExitStack()

    def load(self) -> bytes | None:
        """None means that the caller should compile and `save`. Meanwhile, other jobs wait for it."""
        if code := self._read():
            return code
        from filelock import FileLock  # slow to import, and most jobs never get here

        self._turn.close()
        # The lock only saves work, so a disk that cannot lock, or a holder that hangs, stops nobody.
        with suppress(OSError, NotImplementedError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._turn.enter_context(FileLock(f"{self._path}.lock", timeout=_LONGEST_WAIT_SECONDS))
        if code := self._read():
            self._turn.close()
        return code

    def save(self, code: bytes) -> None:
        # A cache that is full or read-only costs time, not the result.
        with self._turn, suppress(OSError):
            write_atomically(self._path, hashlib.sha256(code).digest() + code)

    def _read(self) -> bytes | None:
        with suppress(OSError):
            stored = self._path.read_bytes()
            if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
                return stored[_CHECKSUM_BYTES:]
        return None
