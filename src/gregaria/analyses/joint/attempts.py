"""The order in which a likelihood that fails its check is mended."""

from collections.abc import Mapping

Attempt = str  # its mendings, a letter each
FIRST, CENTRED, TRAINED = "", "c", "t"
CENTRINGS = 2  # between trainings; the first may move the posterior, and the second follows it


def next_attempt(faults: Mapping[Attempt, float]) -> Attempt:
    """From the faults of those so far, latest last. Centring is cheaper than training, so it comes first."""
    *_, latest = faults
    if latest.endswith(CENTRED) and faults[latest] >= faults[latest[:-1]]:
        # It may have invented a mode, which centring again would only entrench.
        return latest[:-1] + TRAINED
    return latest + (TRAINED if latest.endswith(CENTRED * CENTRINGS) else CENTRED)


def lineage(attempt: Attempt) -> list[Attempt]:
    """It, and all that it was made from."""
    return [attempt[:mendings] for mendings in range(len(attempt) + 1)]
