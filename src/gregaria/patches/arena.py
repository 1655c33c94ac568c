"""An arena, and how it is watched."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral

from gregaria.errors import GregariaError

MOST_MOVES = 400_000  # in one simulation; its history then takes about 200 MB
COVARIANCE_OFFSET = 2.2
LIMITS = {
    "males": (0, 255),
    "females": (0, 255),
    "patches": (2, 64),
    "samples": (2, 1000),
    "min_group_size": (1, 510),
    "burn_in_moves": (0, MOST_MOVES),
    "moves_per_sample": (1, MOST_MOVES),
}


@dataclass(frozen=True)
class Arena:
    males: int
    females: int
    patches: int
    samples: int
    _: KW_ONLY
    min_group_size: int = 1  # patches holding fewer animals count as empty
    burn_in_moves: int = 100
    moves_per_sample: int = 200
    patch_weights: tuple[float, ...] | None = None  # how readily each patch is joined
    gaps: tuple[int, ...] = ()  # the samples, from 0, that do not directly follow the one before
    covariance_offset: float = COVARIANCE_OFFSET

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise GregariaError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
            object.__setattr__(self, name, int(value))
        object.__setattr__(self, "gaps", tuple(self.gaps))
        if self.males + self.females == 0:
            raise GregariaError("An arena needs at least one animal.")
        if self.moves > MOST_MOVES:
            raise GregariaError(
                f"A simulation would take {self.moves:,} moves, and the limit is {MOST_MOVES:,}. "
                "Lower moves_per_sample."
            )
        if self.patch_weights is not None:
            object.__setattr__(self, "patch_weights", tuple(self.patch_weights))
            if len(self.patch_weights) != self.patches or not all(w > 0 for w in self.patch_weights):
                raise GregariaError(f"patch_weights must be {self.patches} positive numbers.")

    @property
    def moves(self) -> int:
        return self.burn_in_moves + self.moves_per_sample * self.samples
