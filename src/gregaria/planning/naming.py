"""Names for files: by what determines their content, and safe whatever the user calls a treatment."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,79}")


def fingerprint(payload: Any) -> str:
    return hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()[:12]


def checksums(paths: Iterable[Path | str]) -> dict[str, str]:
    """SHA-256, by path. A missing file is for its reader to report."""
    files = [Path(path) for path in paths]
    return {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()}


def file_name(treatment: str, others: Iterable[str] = ()) -> str:
    """The name itself if it is plain, and no other differs from it only in case, which some disks ignore."""
    clashes = any(other != treatment and other.lower() == treatment.lower() for other in others)
    if _PLAIN.fullmatch(treatment) and not clashes:
        return treatment
    readable = re.sub(r"[^A-Za-z0-9]+", "_", treatment).strip("_")[:40]
    return f"{readable or 'treatment'}-{fingerprint(treatment)[:8]}"


def request_path(kind: str, payload: Any) -> str:
    return f"results/requests/{kind}/{fingerprint(payload)}.json"
