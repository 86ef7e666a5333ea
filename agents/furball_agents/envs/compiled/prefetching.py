"""A batch is larger than a core's cache, so each battle is fetched while the one before it is played."""

from typing import Any, cast

import numba.extending
from llvmlite import ir
from numba.core import cgutils, types

from furball.rules.compiler import OPTIONS
from furball.rules.record import Record, dtype_of
from furball.rules.state import Aircraft, Battle
from furball_agents.envs.compiled.compiler import inlined
from furball_agents.envs.compiled.layout import Observation

CACHE_LINE_BYTES = 64
OBSERVATION_BYTES = dtype_of(Observation).itemsize
AIRCRAFT_BYTES = dtype_of(Aircraft).itemsize
BYTES_BEFORE_AIRCRAFT = cast(Any, dtype_of(Battle).fields)["aircraft"][1]

# The arguments of LLVM's prefetch.
FOR_WRITING, KEEP_NEAREST, DATA_CACHE = 1, 3, 1


@inlined
def prefetch_battle(battle: Battle, aircraft_count: int) -> None:
    """The count is an argument because reading it from `battle` would wait for the fetch."""
    prefetch(battle, BYTES_BEFORE_AIRCRAFT + aircraft_count * AIRCRAFT_BYTES)


@inlined
def prefetch(record: Record, size_bytes: int) -> None:
    for offset in range(0, size_bytes, CACHE_LINE_BYTES):
        prefetch_line(record, offset)


def prefetch_line(record: Any, offset: int) -> None:
    """Only a hint to the processor, so uncompiled it does nothing."""


def _llvm_prefetch(typing_context: Any, record: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = cgutils.pointer_add(builder, *arguments, cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (FOR_WRITING, KEEP_NEAREST, DATA_CACHE)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return types.void(record, types.intp), generate


_hint = numba.extending.intrinsic(_llvm_prefetch)
numba.extending.overload(prefetch_line, OPTIONS, strict=False)(
    lambda record, offset: lambda record, offset: _hint(record, offset)
)
