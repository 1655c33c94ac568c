"""Values that hold one number for each of several simulations. Arithmetic on them writes LLVM instructions.

Nothing here uses fast-math or approximate instructions, so the bits do not depend on the CPU.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir

I16, I32, I64 = (ir.IntType(bits) for bits in (16, 32, 64))
F32, F64 = ir.FloatType(), ir.DoubleType()


class Builder(ir.IRBuilder):
    width = 0  # lanes to a value, in the pass being written


def _operator(for_floats: str, for_integers: str, reflected: bool = False) -> Callable[[Any, Any], Lanes]:
    def apply(self: Lanes, other: Lanes | float) -> Lanes:
        left, right = (self.like(other), self) if reflected else (self, self.like(other))
        instruction = for_floats if self.is_float else for_integers
        if instruction == "fsub" and (left.product_of or right.product_of):
            return left + -right
        if instruction == "fadd" and (left.product_of or right.product_of):
            product, addend = (left, right) if left.product_of else (right, left)
            return _fused_multiply_add(*product.product_of, addend)
        if instruction == "fmul" and right.reciprocal_of:
            return left / right.reciprocal_of
        result = self.emit(instruction, left.vector, right.vector)
        result.reciprocal_of = right if instruction == "fdiv" and left.is_one else None
        result.product_of = (left, right) if instruction == "fmul" else ()
        return result

    return apply


def _comparison(relation: str) -> Callable[[Any, Any], Lanes]:
    def apply(self: Lanes, other: Lanes | float) -> Lanes:
        instruction = "fcmp_ordered" if self.is_float else "icmp_unsigned"
        return self.emit(instruction, relation, self.vector, self.like(other).vector)

    return apply


class Lanes:
    """Floats, unsigned integers or truth values, by the type of `vector`."""

    def __init__(self, builder: Builder, vector: ir.Value) -> None:
        self.builder = builder
        self.vector = vector
        self.product_of: tuple[Lanes, ...] = ()  # lets a following sum become one fused multiply-add
        self.reciprocal_of: Lanes | None = None  # lets a following product become one division
        self.is_one = False

    __add__ = __radd__ = _operator("fadd", "add")
    __mul__ = __rmul__ = _operator("fmul", "mul")
    __sub__, __rsub__ = _operator("fsub", "sub"), _operator("fsub", "sub", reflected=True)
    __truediv__, __rtruediv__ = _operator("fdiv", "udiv"), _operator("fdiv", "udiv", reflected=True)
    __and__, __or__, __xor__ = _operator("", "and_"), _operator("", "or_"), _operator("", "xor")
    __lshift__, __rshift__ = _operator("", "shl"), _operator("", "lshr")
    __lt__, __gt__, __ge__, equals = map(_comparison, ("<", ">", ">=", "=="))

    def __neg__(self) -> Lanes:
        if self.product_of:
            return -self.product_of[0] * self.product_of[1]
        return self.emit("fneg", self.vector)

    @property
    def element(self) -> ir.Type:
        return self.vector.type.element

    @property
    def is_float(self) -> bool:
        return self.element in (F32, F64)

    def like(self, value: Lanes | float) -> Lanes:
        return value if isinstance(value, Lanes) else constant(self.builder, self.element, value)

    def emit(self, instruction: str, *operands: Any) -> Lanes:
        return Lanes(self.builder, getattr(self.builder, instruction)(*operands))

    def convert(self, instruction: str, element: ir.Type) -> Lanes:
        """Apply one of LLVM's casts, such as "trunc", "sitofp" or "bitcast"."""
        return self.emit(instruction, self.vector, vector_of(self.builder, element))


def vector_of(builder: Builder, element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, builder.width)


def constant(builder: Builder, element: ir.Type, value: float) -> Lanes:
    number = float(value) if element in (F32, F64) else int(value)
    lanes = broadcast(builder, ir.Constant(element, number))
    lanes.is_one = number == 1
    return lanes


def broadcast(builder: Builder, scalar: ir.Value) -> Lanes:
    first = builder.insert_element(ir.Constant(vector_of(builder, scalar.type), None), scalar, I32(0))
    return Lanes(builder, builder.shuffle_vector(first, first, ir.Constant(vector_of(builder, I32), None)))


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes | float) -> Lanes:
    return chosen.emit("select", condition.vector, chosen.vector, chosen.like(otherwise).vector)


def maximum(value: Lanes, floor: Lanes | float) -> Lanes:
    """Gives `floor` where `value` is NaN."""
    return where(value > floor, value, floor)


def minimum(value: Lanes, ceiling: Lanes | float) -> Lanes:
    return where(value < ceiling, value, ceiling)


def _fused_multiply_add(*operands: Lanes) -> Lanes:
    first, kind = operands[0], operands[0].vector.type
    name = f"llvm.fma.v{kind.count}{first.element.intrinsic_name}"
    module = first.builder.module
    fma = module.globals.get(name) or ir.Function(module, ir.FunctionType(kind, [kind] * 3), name)
    return first.emit("call", fma, [operand.vector for operand in operands])
