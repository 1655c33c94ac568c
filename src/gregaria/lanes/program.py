"""A function over lanes: its arrays, variables and loops."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from gregaria.lanes.vectors import I32, Lanes, broadcast, constant, vector_of

ENTRY_POINT = "run"


class Array:
    """An argument of the function, read as rows of lanes or as single numbers."""

    def __init__(self, builder: ir.IRBuilder, pointer: ir.Value) -> None:
        self._builder, self._pointer = builder, pointer

    def __getitem__(self, row: Any) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._row(row), align=1))

    def __setitem__(self, row: Any, value: Lanes) -> None:
        self._builder.store(value.vector, self._row(row), align=1)

    def scalar(self, index: int) -> ir.Value:
        return self._builder.load(self._builder.gep(self._pointer, [I32(index)]))

    def shared(self, index: int) -> Lanes:
        return broadcast(self._builder, self.scalar(index))

    def _row(self, row: Any) -> ir.Value:
        rows = self._builder.bitcast(self._pointer, vector_of(self._pointer.type.pointee).as_pointer())
        return self._builder.gep(rows, [I32(row) if isinstance(row, int) else row])


class Variable:
    """A value that changes inside a loop. LLVM keeps it in registers where it can."""

    def __init__(self, initial: Lanes) -> None:
        self._builder = initial.builder
        self._slot = cgutils.alloca_once(self._builder, initial.vector.type)
        self.value = initial

    @property
    def value(self) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._slot))

    @value.setter
    def value(self, new: Lanes) -> None:
        self._builder.store(new.vector, self._slot)


class Program:
    """A function of arrays that do not overlap, given by name with the type of their elements."""

    def __init__(self, arrays: Mapping[str, ir.Type]) -> None:
        signature = ir.FunctionType(ir.VoidType(), [element.as_pointer() for element in arrays.values()])
        function = ir.Function(ir.Module(), signature, ENTRY_POINT)
        self.builder = ir.IRBuilder(function.append_basic_block())
        for argument in function.args:
            argument.add_attribute("noalias")
        self.arrays = {name: Array(self.builder, at) for name, at in zip(arrays, function.args, strict=True)}

    def constant(self, element: ir.Type, value: float) -> Lanes:
        return constant(self.builder, element, value)

    @contextmanager
    def loop(self, count: Any) -> Iterator[ir.Value]:
        with cgutils.for_range(self.builder, I32(count) if isinstance(count, int) else count) as loop:
            yield loop.index

    def offset(self, outer: ir.Value, stride: int, inner: Any) -> ir.Value:
        inner = I32(inner) if isinstance(inner, int) else inner
        return self.builder.add(self.builder.mul(outer, I32(stride)), inner)

    def finish(self) -> str:
        self.builder.ret_void()
        return str(self.builder.module)
