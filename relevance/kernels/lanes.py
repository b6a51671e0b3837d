"""Sixteen numbers side by side, as one value inside a kernel.

Arithmetic on lanes is one LLVM vector instruction, so a loop written with them is vectorised by
construction, on any processor, and 16-bit ranks stay 16 bits wide. `+ - * /`, `abs`, `< <= ==` and `&`
work lane by lane. The right operand may be a scalar, which is cast to the type of the lanes, or the
result of a comparison, which counts as 0 or 1.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from relevance.kernels.jit import intrinsic

WIDTH = 16
_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.real = isinstance(dtype, types.Float)
        super().__init__(name=f"Lanes({dtype})")


MASK = Lanes(types.boolean)


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), WIDTH))


def _cast(context: Any, builder: Any, value: Any, source: Any, kind: Lanes) -> Any:
    """Lanes, a mask or a scalar as lanes of `kind`."""
    vector = context.get_value_type(kind)
    if source == kind:
        return value
    if source == MASK:
        return builder.select(value, vector([1] * WIDTH), vector([0] * WIDTH))
    first = builder.insert_element(vector(None), context.cast(builder, value, source, kind.dtype), _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code for `emit(builder, kind, *operands)`, with every operand cast to the kind of the first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.args[0]
        operands = (_cast(context, builder, *pair, kind) for pair in zip(values, signature.args, strict=True))
        return emit(builder, kind, *operands)

    return lower


def _arithmetic(whole: str, real: str) -> Callable[..., Any]:
    return lambda builder, kind, a, b: getattr(builder, real if kind.real else whole)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, kind, a, b: (builder.fcmp_ordered if kind.real else builder.icmp_signed)(
        sign, a, b
    )


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, kind, a, b: builder.select(_comparison(sign)(builder, kind, a, b), a, b)


def _define(operation: Any, emit: Callable[..., Any], result: Lanes | None = None) -> None:
    type_callable(operation)(lambda _: lambda a, b: (result or a) if isinstance(a, Lanes) else None)
    lower_builtin(operation, Lanes, types.Any)(_lowering(emit))


_define(operator.add, _arithmetic("add", "fadd"))
_define(operator.iadd, _arithmetic("add", "fadd"))
_define(operator.sub, _arithmetic("sub", "fsub"))
_define(operator.mul, _arithmetic("mul", "fmul"))
_define(operator.truediv, _arithmetic("sdiv", "fdiv"))
_define(operator.and_, _arithmetic("and_", "and_"))
_define(operator.lt, _comparison("<"), MASK)
_define(operator.le, _comparison("<="), MASK)
_define(operator.eq, _comparison("=="), MASK)


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    return a(a, b), _lowering(_choice("<"))


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    """The larger value in each lane."""
    return a(a, b), _lowering(_choice(">"))


@intrinsic
def gap(_: Any, a: Any, b: Any) -> Any:
    """|a - b| in each lane."""

    def emit(builder: Any, kind: Lanes, a: Any, b: Any) -> Any:
        if not kind.real:
            difference = builder.sub(a, b)
            return _choice(">")(builder, kind, difference, builder.sub(a.type(None), difference))
        name = f"llvm.fabs.v{WIDTH}f{kind.dtype.bitwidth}"
        fabs = cgutils.get_or_insert_function(builder.module, ir.FunctionType(a.type, [a.type]), name)
        return builder.call(fabs, [builder.fsub(a, b)])

    return a(a, b), _lowering(emit)


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """The lanes of `a` where the mask holds, and `b` elsewhere."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.select(values[0], values[1], _cast(context, builder, values[2], b, a))

    return a(mask, a, b), lower


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask as an integer, lane 0 lowest: true if any lane holds."""

    def emit(builder: Any, _: Lanes, mask: Any) -> Any:
        return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(mask), _lowering(emit)


@intrinsic
def lowest_bit(_: Any, number: Any) -> Any:
    """The position of the lowest set bit."""
    return number(number), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


def _reduction(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, kind: Lanes, a: Any) -> Any:
        for half in (8, 4, 2, 1):
            swap = ir.VectorType(_INT32, WIDTH)([lane ^ half for lane in range(WIDTH)])
            a = _choice(sign)(builder, kind, a, builder.shuffle_vector(a, a, swap))
        return builder.extract_element(a, _INT32(0))

    return _lowering(emit)


@intrinsic
def least(_: Any, a: Any) -> Any:
    """The smallest of the lanes."""
    return a.dtype(a), _reduction("<")


@intrinsic
def most(_: Any, a: Any) -> Any:
    """The largest of the lanes."""
    return a.dtype(a), _reduction(">")


@intrinsic
def full(_: Any, array: Any, value: Any) -> Any:
    """One value in every lane, in the type of `array`."""
    kind = Lanes(array.dtype)
    return kind(array, value), lambda context, builder, _, values: _cast(
        context, builder, values[1], value, kind
    )


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Where the lanes at an index begin, checked if numba's bounds checks are on."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    start = index if kind.ndim == 1 else builder.mul(index, index.type(WIDTH))
    if context.enable_boundscheck:
        for end in (start, builder.add(start, start.type(WIDTH - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    vector = context.get_value_type(Lanes(kind.dtype))
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` of a contiguous array of 16 columns, or `array[index : index + 16]` of a flat one."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return (Lanes(array.dtype)(array, index), lower) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes where `load` would read them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=1)
        return context.get_dummy_value()

    return (types.none(array, index, lanes), lower) if array.layout == "C" else None
