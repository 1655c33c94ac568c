"""A function over WIDTH lanes: its arrays, variables and loops.

A simulation step is one long chain of dependent instructions, too long for the CPU to overlap with its
neighbour's. So a program is written as short passes, each run over several vectors in turn, with the
state between them in first-level cache.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir

from gregaria.lanes.numba_internals import cgutils, processor
from gregaria.lanes.vectors import I32, Builder, Lanes, broadcast, constant, vector_of, where

ENTRY_POINT = "run"
WIDTH = 64
_CACHE_LINE = 64


def has_avx512() -> bool:
    """It has cheap masked stores, and registers for four times as many lanes as AVX2."""
    return "+avx512f" in processor()[2]


def rows_of_lanes(dtype: type, *shape: int) -> np.ndarray:
    """An array of rows of lanes that starts on a cache line."""
    size = int(np.prod(shape)) * WIDTH * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(*shape, WIDTH)


class Program:
    """A function of arrays that do not overlap, given by name with the type of their elements."""

    def __init__(self, arrays: Mapping[str, ir.Type]) -> None:
        signature = ir.FunctionType(ir.VoidType(), [element.as_pointer() for element in arrays.values()])
        function = ir.Function(ir.Module(), signature, ENTRY_POINT)
        self.builder = Builder(function.append_basic_block())
        self.vector_index: ir.Value | None = None
        self.lanes_in_use: Any = WIDTH  # a multiple of every pass's width
        for argument in function.args:
            argument.add_attribute("noalias")
        self.arrays = {name: Array(self, at) for name, at in zip(arrays, function.args, strict=True)}

    def constant(self, element: ir.Type, value: float) -> Lanes:
        return constant(self.builder, element, value)

    def scratch(self, element: ir.Type, rows: int = 1) -> "Array":
        room = cgutils.alloca_once(self.builder, ir.ArrayType(element, rows * WIDTH))
        room.align = 64
        return Array(self, self.builder.bitcast(room, element.as_pointer()))

    @contextmanager
    def loop(self, count: Any) -> Iterator[ir.Value]:
        with cgutils.for_range(self.builder, _index(count)) as loop:
            yield loop.index

    @contextmanager
    def each_vector(self, width: int = 16) -> Iterator[None]:
        """One pass. Rows of arrays can be read and written only inside one."""
        self.builder.width = width
        with self.loop(self.builder.udiv(_index(self.lanes_in_use), _index(width))) as self.vector_index:
            yield
        self.vector_index = None

    def offset(self, outer: Any, stride: int, inner: Any) -> ir.Value:
        return self.builder.add(self.builder.mul(_index(outer), _index(stride)), _index(inner))

    def reached(self, index: ir.Value, threshold: ir.Value) -> Lanes:
        return broadcast(self.builder, self.builder.icmp_signed(">=", index, threshold))

    def spread(self, index: ir.Value) -> Lanes:
        return broadcast(self.builder, self.builder.trunc(index, I32))

    def finish(self) -> str:
        self.builder.ret_void()
        return str(self.builder.module)


class Array:
    """Memory read as rows of WIDTH lanes, or as single numbers."""

    def __init__(self, program: Program, pointer: ir.Value) -> None:
        self._program, self._builder, self._pointer = program, program.builder, pointer

    def __getitem__(self, row: Any) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._row(row), align=1))

    def __setitem__(self, row: Any, value: Lanes) -> None:
        self._builder.store(value.vector, self._row(row), align=1)

    def update(self, row: Any, value: Lanes, only: Lanes) -> None:
        """Changes the row in some lanes, and keeps it in the others."""
        store = self._builder.store(where(only, value, self[row]).vector, self._row(row), align=1)
        if not has_avx512():
            store.__class__ = _WholeStore

    def scalar(self, index: int) -> ir.Value:
        return self._builder.load(self._builder.gep(self._pointer, [I32(index)]))

    def shared(self, index: int) -> Lanes:
        return broadcast(self._builder, self.scalar(index))

    def _row(self, row: Any) -> ir.Value:
        rows = self._builder.bitcast(
            self._pointer, vector_of(self._builder, self._pointer.type.pointee).as_pointer()
        )
        at = self._program.offset(row, WIDTH // self._builder.width, self._program.vector_index)
        return self._builder.gep(rows, [at], inbounds=True)


class _WholeStore(ir.StoreInstr):
    """LLVM cannot make a masked store of a volatile one. AVX2's masked stores halve our speed on Zen 3."""

    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("store", "store volatile", 1)


class Variable:
    """A value that changes in a loop within one pass. LLVM keeps it in a register."""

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


def _index(value: Any) -> ir.Value:
    return cgutils.intp_t(value) if isinstance(value, int) else value
