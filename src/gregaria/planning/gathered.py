"""A treatment's posterior file: where it is, and whether it is current and whole."""

from collections.abc import Iterable
from pathlib import Path

from gregaria.atomic import write_atomically
from gregaria.planning.fitting import Fitting
from gregaria.planning.naming import checksums, request_path


def posterior_file(fitting: Fitting) -> Path:
    return Path("results/posterior", f"{Path(fitting.folder).name}.nc")


def request_kind(fitting: Fitting) -> str:
    return f"posterior/{Path(fitting.folder).name}"


def request_file(fitting: Fitting) -> Path:
    return Path(request_path(request_kind(fitting), vars(fitting)))


def finished_at(fitting: Fitting) -> float:
    """When the posterior for these very settings was written, or 0 if it has not been."""
    try:
        asked, written = (path(fitting).stat().st_mtime for path in (request_file, posterior_file))
    except FileNotFoundError:
        return 0
    return written if written >= asked else 0


def checksum_file(fitting: Fitting) -> Path:
    return Path(fitting.folder, "posterior.sha256")


def record_checksum(fitting: Fitting, posterior: Path) -> None:
    write_atomically(checksum_file(fitting), checksums([posterior])[str(posterior)].encode())


def is_damaged(fitting: Fitting) -> bool:
    if not checksum_file(fitting).exists():
        return False
    found = checksums([posterior_file(fitting)]).values()
    return any(checksum.encode() != checksum_file(fitting).read_bytes() for checksum in found)


def set_aside_damaged(fittings: Iterable[Fitting]) -> list[str]:
    """Snakemake goes by file times alone, and remakes only what is missing. Returns notes for the user."""
    notes = []
    for path in map(posterior_file, filter(is_damaged, fittings)):
        aside = path.replace(path.with_suffix(".nc.damaged"))
        notes.append(
            f"{path} is not as it was written. It is now {aside}, and will be remade from its chains."
        )
    return notes
