"""Vector registers as values in numba kernels, so that one loop runs many series side by side.

numba does not vectorise a loop that carries state from one sample to the next. A `Lanes` value
holds one number from each of 16 (float32) or 8 (float64) series, and supports `+ - * /`, `< >`,
`& |` and `where`, with plain numbers spread over every lane. LLVM maps it to any processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from cardiokit.core.arrays import Floats

intrinsic: Any = extending.intrinsic  # numba's stub expects callers to pass the typing context

_BYTES = 64  # also where registers are narrower: the two halves hide each other's latency


def empty_lanes(n_rows: int, n_slots: int, dtype: DTypeLike) -> Floats:
    """An (n_rows, n_slots, n_lanes) array for `load` and `store`, aligned for vector loads."""
    shape = (n_rows, n_slots, _BYTES // np.dtype(dtype).itemsize)
    memory = np.empty((n_rows * n_slots + 1) * _BYTES, dtype=np.uint8)
    offset = -memory.ctypes.data % _BYTES
    return np.frombuffer(memory, dtype, math.prod(shape), offset).reshape(shape)


class Lanes(types.Type):
    """The numba type of `count` floats, or of `count` outcomes of a comparison."""

    def __init__(self, element: types.Type, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Lanes({element}, {count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@intrinsic
def load(_: Any, array: Any, row: Any, slot: Any) -> Any:
    """`array[row, slot]` as lanes."""
    lanes = Lanes(array.dtype, _BYTES * 8 // array.dtype.bitwidth)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, lanes, *args), align=1)

    return lanes(array, types.intp, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, slot: Any, lanes: Any) -> Any:
    """Set `array[row, slot]`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, array, lanes, *args[:3]), align=1)

    return types.none(array, types.intp, types.intp, lanes), emit


@intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """Lanes of the same type as `like` that all hold `number`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _spread(context, builder, args[1], number, like)

    return like(like, number), emit


@intrinsic
def where(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """Choose lane by lane between two lanes, or between two tuples of them."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if isinstance(chosen, Lanes):
            return builder.select(*args)
        pairs = zip(*(cgutils.unpack_tuple(builder, arg) for arg in args[1:]), strict=True)
        items = [builder.select(args[0], *pair) for pair in pairs]
        return context.make_tuple(builder, chosen, items)

    return (chosen(condition, chosen, other), emit) if chosen == other else None


@intrinsic
def any_lane(_: Any, condition: Any) -> Any:
    """Whether a comparison holds in at least one lane."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(condition.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(condition), emit


def _address(
    context: Any, builder: Any, array: Any, lanes: Lanes, value: Any, row: Any, slot: Any
) -> Any:
    fields = context.make_array(array)(context, builder, value)
    first = cgutils.get_item_pointer(context, builder, array, fields, [row, slot, row.type(0)])
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    blank, index = context.get_value_type(lanes)(ir.Undefined), ir.IntType(32)
    number = context.cast(builder, value, given, lanes.element)
    first = builder.insert_element(blank, number, index(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(index, lanes.count)(None))


def _define(function: Any, instruction: Callable[..., Any], *, compares: bool = False) -> None:
    """Give a binary operator its meaning where either side is lanes."""

    def result(left: Any, right: Any) -> Lanes | None:
        lanes = left if isinstance(left, Lanes) else right
        if not isinstance(lanes, Lanes):
            return None
        return Lanes(types.boolean, lanes.count) if compares else lanes

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = next(given for given in signature.args if isinstance(given, Lanes))
        pairs = zip(args, signature.args, strict=True)
        return instruction(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    type_callable(function)(lambda _: result)
    for sides in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *sides)(emit)


_FUSED = ("contract",)  # lets a product and a sum become one instruction
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.and_, lambda builder, a, b: builder.and_(a, b))
_define(operator.or_, lambda builder, a, b: builder.or_(a, b))
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), compares=True)
