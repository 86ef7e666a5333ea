"""Turns an entry point into machine code with numba, and loads machine code.

Left to itself, numba optimises each function and makes machine code of it, together with all that it calls,
and does so again for each caller. Here each function is only translated to LLVM's IR, once. An entry point's
functions are then linked and optimised as one module, and entry points call each other by name.
"""

import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils, compiler, funcdesc
from numba.core.codegen import CodeLibrary, JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from furball.jit.cache import CHECKS_BOUNDS
from furball.jit.functions import (
    LINKAGES,
    Linkage,
    clear_record,
    copy_bytes,
    copy_record,
    prefetch_line,
    read_byte,
    read_int,
    symbol_of,
)
from furball.rules.record import Array, dtype_of

types: Any = numba.types  # whose stubs lack half of it

# Code for a generic CPU runs on any machine of its architecture. The rules are branches and short loops, so
# they gain next to nothing from a newer CPU's instructions, from vectorising, or from optimisation level 3.
SETTINGS = {
    "CPU_NAME": "generic",
    "CPU_FEATURES": "",
    "OPT": type(numba.config.OPT)(2),
    "LOOP_VECTORIZE": False,
}
SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}
# The last arguments of LLVM's prefetch.
FOR_WRITING, KEEP_NEAREST, DATA_CACHE = 1, 3, 1

_declared: set[Callable[..., Any]] = set()


class MachineCode(NamedTuple):
    """A compiled entry point, as the cache stores it."""

    library: Any
    descriptor: Any  # numba's names for the symbols in the library
    callees: list[str]  # the symbols of the entry points that it calls


def compile_entry_point(
    function: Callable[..., Any], releases_gil: bool, load_callees: Callable[[list[str]], None]
) -> MachineCode:
    """Compile an entry point. `load_callees` is given the others that it calls, which linking needs."""
    with global_compiler_lock:
        _declare_functions()
        signature = signature_of(function)
        result = _translate(function, signature.args, signature.return_type)
        descriptor, context = result.fndesc, result.target_context
        context.create_cpython_wrapper(result.library, descriptor, result.environment, None, releases_gil)
        names = [descriptor.llvm_func_name, descriptor.llvm_cpython_wrapper_name, descriptor.env_name]
        module = _link(result.library, exported=names)
    entry_points = {symbol_of(one) for one, linkage in [*LINKAGES.items()] if linkage is Linkage.EXTERNAL}
    callees = sorted(entry_points.intersection(one.name for one in module.functions))
    load_callees(callees)
    with global_compiler_lock, _numba_settings():
        library = JITCPUCodegen("furball").create_library(function.__name__)
        library.enable_object_caching()
        library.add_llvm_module(module)
        state = library.serialize_using_object_code()
    return MachineCode(state, _names_only(descriptor), callees)


def load(function: Callable[..., Any], code: MachineCode, checks_types: bool) -> Callable[..., Any]:
    """Load an entry point whose callees are loaded. With `checks_types`, it refuses other argument types."""
    with global_compiler_lock:
        context = cpu_target.target_context
        library = context.codegen().unserialize_library(code.library)
        llvm.add_symbol(symbol_of(function), library.get_pointer_to_function(code.descriptor.llvm_func_name))
        wrapper = context.get_executable(library, code.descriptor, Environment.from_fndesc(code.descriptor))
        dispatcher = numba.njit(function)
        result = compiler.compile_result(
            signature=signature_of(function), entry_point=wrapper, objectmode=False
        )
        dispatcher.add_overload(result)
        dispatcher.disable_compile()
    return typing.cast(Callable[..., Any], dispatcher if checks_types else wrapper)


@cache
def signature_of(function: Callable[..., Any]) -> Any:
    """Return the signature that an entry point's annotations give."""
    hints = typing.get_type_hints(function, include_extras=True)
    returned = _numba_type(hints.pop("return"))
    return returned(*map(_numba_type, hints.values()))


def _numba_type(hint: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        return types.BaseTuple.from_types([_numba_type(item) for item in arguments])
    if hasattr(hint, "_fields"):  # a named tuple
        fields = typing.get_type_hints(hint, include_extras=True).values()
        return types.NamedTuple([_numba_type(field) for field in fields], hint)
    if origin is Array:
        item = _numba_type(arguments[0])
        return item.copy(ndim=item.ndim + 1) if isinstance(item, types.Array) else item[::1]
    return SCALARS.get(hint) or _stored_type(hint)


@cache
def _stored_type(hint: Any) -> Any:
    return numba.from_dtype(dtype_of(hint))


def _names_only(descriptor: Any) -> Any:
    """Copy a function's descriptor without its types, which are large and which loading does not need."""
    names = (descriptor.modname, descriptor.qualname, descriptor.unique_name)
    copy = funcdesc.FunctionDescriptor(True, *names, "", None, None, None, (), (), argtypes=())
    copy.mangled_name, copy.env_name = descriptor.mangled_name, descriptor.env_name
    return copy


@contextmanager
def _numba_settings() -> Iterator[None]:
    """Apply `SETTINGS`, and then restore those of the program's other users of numba."""
    before = {name: getattr(numba.config, name) for name in SETTINGS}
    vars(numba.config).update(SETTINGS)
    try:
        yield
    finally:
        vars(numba.config).update(before)


class IrLibrary(CodeLibrary):  # type: ignore[misc]
    """Collects one function's IR and the libraries that it calls. The method names are numba's."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.modules: list[Any] = []
        self.callees: list[CodeLibrary] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_linking_library(self, library: CodeLibrary) -> None:
        self.callees.append(library)

    finalize = get_function = get_llvm_str = get_asm_str = None  # numba asks for none of these


@cache
def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], returned: Any = None) -> Any:
    """Translate a function to IR, for arguments of these types."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    # Compiled code never allocates, so it needs no reference counts; nor does it divide by zero.
    flags.nrt, flags.error_model, flags.boundscheck = False, "numpy", CHECKS_BOUNDS
    contexts, library = (cpu_target.typing_context, cpu_target.target_context), IrLibrary(function.__name__)
    result = compiler.compile_extra(*contexts, function, arguments, returned, flags, {}, library)
    if LINKAGES.get(function) is Linkage.INLINE:
        library.modules[0].get_function(result.fndesc.llvm_func_name).add_function_attribute("alwaysinline")
    return result


def _link(root: IrLibrary, exported: list[str]) -> Any:
    """Link a function with all that it calls. Other symbols are internal, so LLVM may change or drop them."""
    linked, libraries = llvm.parse_assembly(str(root.create_ir_module(root.name))), [root]
    for library in libraries:  # which grows as their callees are found
        if isinstance(library, IrLibrary):
            libraries += [one for one in dict.fromkeys(library.callees) if one not in libraries]
        for module in library.modules if isinstance(library, IrLibrary) else [_module_of_builtin(library)]:
            linked.link_in(module, preserve=True)
    for symbol in (*linked.functions, *linked.global_variables):
        if not symbol.is_declaration and symbol.name not in exported:
            symbol.linkage = "internal"
    return linked


@cache
def _module_of_builtin(library: CodeLibrary) -> Any:
    """Return the IR of one of numba's own functions, such as `min`. Several may hold the same helper."""
    library.get_pointer_to_function("")  # which finishes the library
    module = llvm.parse_assembly(library.get_llvm_str())
    for function in module.functions:
        if not function.is_declaration and function.linkage == llvm.Linkage.external:
            function.linkage = "weak_odr"
    return module


def _declare_functions() -> None:
    """Tell numba how to type and call each function that has been marked since the last time."""
    for function, linkage in [*LINKAGES.items()]:
        if linkage is Linkage.EXTERNAL:
            _declare(function, partial(_type_entry_point, function), partial(_call_entry_point, function))
        else:
            _declare(function, partial(_type_function, function), partial(_call_function, function))
    _declare(copy_record, lambda target, _: types.void(target, target), _copy)
    _declare(copy_bytes, lambda target, _, __: types.void(target, target, types.intp), _copy_bytes)
    _declare(clear_record, types.void, _clear)
    _declare(prefetch_line, lambda record, _: types.void(record, types.intp), _prefetch)
    _declare(read_int, lambda record, _: types.int64(record, types.intp), partial(_read, cgutils.int32_t))
    _declare(read_byte, lambda record, _: types.int64(record, types.intp), partial(_read, cgutils.int8_t))


def _declare(function: Callable[..., Any], type_call: Callable[..., Any], emit: Callable[..., Any]) -> None:
    if function not in _declared:
        _declared.add(function)
        type_callable(function)(lambda _: wraps(function)(lambda *arguments: type_call(*arguments)))
        lower_builtin(function, types.VarArg(types.Any))(lambda *call: emit(*call))


def _type_function(function: Callable[..., Any], *arguments: Any) -> Any:
    return _translate(function, tuple(map(_widen, arguments))).signature


def _widen(kind: Any) -> Any:
    """Return int64 for any signed integer. A constant or a 32-bit field would make another translation."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def _call_function(
    function: Callable[..., Any], context: Any, builder: Any, signature: Any, values: Any
) -> Any:
    result = _translate(function, signature.args)
    context.add_linking_libs([result.library])
    return context.call_internal(builder, result.fndesc, signature, values)


def _type_entry_point(function: Callable[..., Any], *_: Any) -> Any:
    return signature_of(inspect.unwrap(function))


def _call_entry_point(
    function: Callable[..., Any], context: Any, builder: Any, signature: Any, values: Any
) -> Any:
    descriptor = funcdesc.ExternalFunctionDescriptor(
        symbol_of(function), signature.return_type, signature.args
    )
    return context.call_internal(builder, descriptor, signature, values)


def _copy(context: Any, builder: Any, signature: Any, values: Any) -> None:
    cgutils.raw_memcpy(builder, *values, context.get_constant(types.intp, signature.args[0].size), 1)


def _copy_bytes(context: Any, builder: Any, signature: Any, values: Any) -> None:
    cgutils.raw_memcpy(builder, *values, 1)


def _clear(context: Any, builder: Any, signature: Any, values: Any) -> None:
    start = builder.bitcast(values[0], cgutils.voidptr_t)
    cgutils.memset(builder, start, context.get_constant(types.intp, signature.args[0].size), 0)


def _read(stored_type: Any, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = cgutils.pointer_add(builder, *values, stored_type.as_pointer())
    return builder.sext(builder.load(address), ir.IntType(64))


def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> None:
    address = cgutils.pointer_add(builder, *values, cgutils.voidptr_t)
    hints = [cgutils.int32_t(hint) for hint in (FOR_WRITING, KEEP_NEAREST, DATA_CACHE)]
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])
