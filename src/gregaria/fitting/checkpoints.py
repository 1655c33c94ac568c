"""When to save, and replaying the simulations of an interrupted step."""

import logging
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gregaria.errors import GregariaError
from gregaria.storage.records import read_record, write_record

_PROGRESS_SECONDS = 20
_ROWS_PER_CALL = 4096

log = logging.getLogger(__name__)


class Stopped(GregariaError):
    pass


class Timer:
    """Saves every so many seconds, and on SIGTERM, which a time limit and scancel both send."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._stopping = seconds, False
        self._saved_at = self._reported_at = time.monotonic()

    def catch_signals(self) -> "Timer":
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        return self

    def tick(self, save: Callable[[], None], progress: Callable[[], str]) -> None:
        if self._stopping or time.monotonic() - self._saved_at >= self._seconds:
            stopping = self._stopping
            save()
            log.info("saved: %s", progress())
            self._saved_at = time.monotonic()
            if stopping:
                raise Stopped(
                    "Stopped by a signal (a time limit, scancel or Ctrl-C). The work so far is saved."
                )
        if time.monotonic() - self._reported_at >= _PROGRESS_SECONDS:
            print(progress(), flush=True)
            self._reported_at = time.monotonic()

    def _stop(self, *_: object) -> None:
        self._stopping = True


class Journal:
    """A step is deterministic and spends its time simulating, so to resume it we replay what it was told."""

    def __init__(
        self, path: Path, provenance: dict[str, Any], simulate: Callable[..., np.ndarray], timer: Timer
    ) -> None:
        self._path, self._provenance, self._simulate, self._timer = path, provenance, simulate, timer
        stored = read_record(path, provenance)
        self._earlier = stored["results"] if stored else np.empty(0)
        self._results: list[np.ndarray] = []
        self.simulations = 0

    def __call__(self, theta: np.ndarray, keys: np.ndarray) -> np.ndarray:
        first = len(self._results)
        for start in range(0, max(len(theta), 1), _ROWS_PER_CALL):
            rows = slice(start, start + _ROWS_PER_CALL)
            end = self.simulations + len(keys[rows])
            replayed = 0 < len(self._earlier) >= end
            self._results.append(
                self._earlier[self.simulations : end] if replayed else self._simulate(theta[rows], keys[rows])
            )
            self.simulations = end
            if not replayed:
                self._timer.tick(self._save, self._progress)
        return np.concatenate(self._results[first:])

    def close(self) -> None:
        self._path.unlink(missing_ok=True)

    def _save(self) -> None:
        write_record(self._path, {"results": np.concatenate(self._results)}, self._provenance)

    def _progress(self) -> str:
        return (
            f"{self._provenance['treatment']}: {self._provenance['stage']}, {self.simulations:,} simulations"
        )
