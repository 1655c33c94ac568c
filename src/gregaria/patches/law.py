"""A rate law: a short Python file that gives one animal's rates of joining and leaving patches."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from gregaria.errors import GregariaError

PACE = "log_pace"  # a parameter of the sampling, open to every law

Parameters = SimpleNamespace  # the law's parameters, by name
Rates = tuple[Any, Any]  # of one male and of one female


class Animals(NamedTuple):
    males: Any
    females: Any


@dataclass(frozen=True)
class Law:
    """Holds the file's text, so that a result can carry the very law that made it."""

    source: str
    origin: str = "the rate law"

    @classmethod
    def read(cls, path: Path | str | None = None) -> "Law":
        """The law in a file; without one, the default."""
        path = Path(path or Path(__file__).with_name("default_law.py"))
        if not path.is_file():
            raise GregariaError(f"The rate law {path} does not exist. Check model.law in the settings.")
        return cls(path.read_text(encoding="utf-8-sig"), str(path))

    @cached_property
    def priors(self) -> dict[str, tuple[float, float]]:
        with self.explaining("PRIORS must give each parameter's (lowest, highest) value"):
            priors = {name: (float(low), float(high)) for name, (low, high) in self._names["PRIORS"].items()}
            if not priors or not all(
                name.isidentifier() and low < high for name, (low, high) in priors.items()
            ):
                raise ValueError("a name is not a plain word, or its bounds are out of order")
            return priors

    @property
    def parameters(self) -> list[str]:
        return list(self.priors)

    def join(self, theta: Sequence[Any], arena: Animals) -> Rates:
        """The rate at which one off-patch animal joins a patch."""
        return self._rates("join", theta, arena)

    def leave(self, theta: Sequence[Any], patch: Animals, arena: Animals) -> Rates:
        """The rate at which one animal leaves a patch. The counts include that animal."""
        return self._rates("leave", theta, patch, arena)

    @contextmanager
    def explaining(self, need: str) -> Iterator[None]:
        """The file is the user's own code, so any exception from it is theirs to mend."""
        try:
            yield
        except GregariaError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == self.origin]
            place = self.origin + "".join(lines[-1:])
            raise GregariaError(f"{place}: {type(error).__name__}: {error}. {need}.") from error

    def _rates(self, function: str, theta: Sequence[Any], *animals: Animals) -> Rates:
        by_name = Parameters(**dict(zip(self.priors, theta, strict=True)))
        with self.explaining(f"`{function}` must return a male's rate and a female's, from those in PRIORS"):
            male, female = self._names[function](by_name, *animals)
            return male, female

    @cached_property
    def _names(self) -> dict[str, Any]:
        names: dict[str, Any] = {}
        with self.explaining("The file must run as Python"):
            exec(compile(self.source, self.origin, "exec"), names)
        return names
