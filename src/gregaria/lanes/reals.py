"""Lane values on which ordinary NumPy formulas run, however far `np.exp` takes them beyond float32.

Each value is written out twice: as a saturating float32, and as factor × 2^power, which cannot
overflow. A kernel reads the form that it needs, and LLVM deletes the other.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from gregaria.lanes.elementary import exp2, log2
from gregaria.lanes.vectors import Lanes, maximum, minimum, where

_LOG2_E = math.log2(math.e)
_LOG_OF_ZERO = -1e30  # finite, so that 0 ** 0 is 1
_WHOLE_POWERS = range(1, 9)  # multiplied out, so that the base may be negative
_ALLOWED = "use + - * / **, comparisons, abs, np.exp, np.log, np.sqrt, np.minimum, np.maximum and np.where"


@dataclass(frozen=True, eq=False)
class Real(NDArrayOperatorsMixin):
    narrow: Lanes
    wide: tuple[Lanes, Lanes] | None = None  # factor and power; None until an exponential is involved

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Real:
        if ufunc not in _OPERATIONS or method != "__call__":
            raise TypeError(f"'{ufunc.__name__}' cannot be compiled; {_ALLOWED}")
        if ufunc is np.power and isinstance(operands[1], int | float) and operands[1] in _WHOLE_POWERS:
            return reduce(Real.__mul__, [self] * int(operands[1]))
        return _OPERATIONS[ufunc](*map(self._like, operands))

    def __array_function__(self, function: Any, kinds: Any, operands: Any, options: Any) -> Real:
        if function is not np.where or len(operands) != 3:
            raise TypeError(f"'{function.__name__}' cannot be compiled; {_ALLOWED}")
        return _choose(*map(self._like, operands))

    # `x += y` makes a new value, as it does for a number.
    __iadd__, __isub__ = NDArrayOperatorsMixin.__add__, NDArrayOperatorsMixin.__sub__
    __imul__, __itruediv__ = NDArrayOperatorsMixin.__mul__, NDArrayOperatorsMixin.__truediv__
    __ipow__ = NDArrayOperatorsMixin.__pow__

    def __bool__(self) -> bool:
        raise TypeError("`if`, `min` and `max` cannot be compiled; use np.where, np.minimum and np.maximum")

    def __float__(self) -> float:
        raise TypeError("`float` and the math module cannot be compiled; use np.exp, np.log and np.sqrt")

    def _like(self, value: Real | float) -> Real:
        return value if isinstance(value, Real) else Real(self.narrow.like(value))

    @property
    def factor(self) -> Lanes:
        return self.wide[0] if self.wide else self.narrow

    @property
    def power(self) -> Lanes:
        return self.wide[1] if self.wide else self.narrow.like(0)


def _aligned(operation: Callable[[Lanes, Lanes], Lanes]) -> Callable[[Real, Real], Real]:
    """For operations that commute with a change of scale."""

    def apply(a: Real, b: Real) -> Real:
        narrow = operation(a.narrow, b.narrow)
        if not (a.wide or b.wide):
            return Real(narrow)
        # A zero has no scale of its own, and must not push the other value out of range.
        a_leads = ((a.power > b.power) & (a.factor * a.factor > 0)) | b.factor.equals(0)
        gap = exp2(where(a_leads, b.power - a.power, a.power - b.power))
        factor = where(a_leads, operation(a.factor, b.factor * gap), operation(a.factor * gap, b.factor))
        return Real(narrow, (factor, where(a_leads, a.power, b.power)))

    return apply


def _scaling(operation: Callable[[Lanes, Lanes], Lanes], sign: int) -> Callable[[Real, Real], Real]:
    def apply(a: Real, b: Real) -> Real:
        narrow = operation(a.narrow, b.narrow)
        if not (a.wide or b.wide):
            return Real(narrow)
        factor, power = operation(a.factor, b.factor), a.power + b.power * sign
        # Two saturated values could cancel, so their result is worked out afresh.
        return Real(factor * exp2(power) if a.wide and b.wide else narrow, (factor, power))

    return apply


def _negative(a: Real) -> Real:
    return Real(-a.narrow, a.wide and (-a.factor, a.power))


def _exp(a: Real) -> Real:
    return Real(exp2(a.narrow, _LOG2_E), (a.narrow.like(1), a.narrow * _LOG2_E))


def _log(a: Real) -> Real:
    otherwise = where(a.factor.equals(0), a.narrow.like(_LOG_OF_ZERO), math.nan)
    return Real(where(a.factor > 0, (log2(a.factor) + a.power) * math.log(2), otherwise))


def _comparison(holds: Callable[[Lanes], Lanes]) -> Callable[[Real, Real], Real]:
    """1 where the test `holds` for the difference, else 0."""

    def apply(a: Real, b: Real) -> Real:
        # Dividing by 1 rounds a product first: a fused difference of equal products is not zero.
        a, b = a / 1, b / 1
        return Real(where(holds((a - b).factor), a.narrow.like(1), 0))

    return apply


def _choose(condition: Real, a: Real, b: Real) -> Real:
    false = condition.factor.equals(0)
    wide = where(false, b.factor, a.factor), where(false, b.power, a.power)
    return Real(where(false, b.narrow, a.narrow), wide if a.wide or b.wide else None)


_larger = _aligned(maximum)
_OPERATIONS: dict[np.ufunc, Callable[..., Real]] = {
    np.add: _aligned(Lanes.__add__),
    np.subtract: _aligned(Lanes.__sub__),
    np.multiply: _scaling(Lanes.__mul__, 1),
    np.divide: _scaling(Lanes.__truediv__, -1),
    np.negative: _negative,
    np.absolute: lambda a: _larger(a, _negative(a)),
    np.maximum: _larger,
    np.minimum: _aligned(minimum),
    np.exp: _exp,
    np.log: _log,
    np.positive: lambda a: a,
    np.square: lambda a: a * a,
    np.sqrt: lambda a: a**0.5,
    np.power: lambda a, b: _exp(b * _log(a)),
    np.greater: _comparison(lambda gap: gap > 0),
    np.greater_equal: _comparison(lambda gap: gap >= 0),
    np.less: _comparison(lambda gap: gap < 0),
    np.less_equal: _comparison(lambda gap: -gap >= 0),
    np.equal: _comparison(lambda gap: gap.equals(0)),
    np.not_equal: _comparison(lambda gap: (gap > 0) | (gap < 0)),
}
