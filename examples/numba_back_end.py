"""Give Numba gisel as its code generator, through ctypes.

Numba's engine asks a cache for each module's object before it compiles one, so gisel answers as that cache.
libgisel.so.0 must be where the loader finds it.
"""

import ctypes
from ctypes import c_char_p, c_size_t, c_void_p
from typing import Any

import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

gisel = ctypes.CDLL("libgisel.so.0")
for name, result, *parameters in [
    ("gisel_compiler_new", c_void_p),
    ("gisel_compiler_set", c_void_p, c_void_p, c_char_p, c_char_p),
    ("gisel_compile", c_void_p, c_void_p, c_char_p, c_size_t, ctypes.POINTER(c_void_p)),
    ("gisel_object_data", c_void_p, c_void_p),
    ("gisel_object_size", c_size_t, c_void_p),
    ("gisel_object_free", None, c_void_p),
    ("gisel_error_message", c_char_p, c_void_p),
    ("gisel_error_free", None, c_void_p),
]:
    function = getattr(gisel, str(name))
    function.restype, function.argtypes = result, parameters


def check(error: int | None) -> None:
    if error:
        message = gisel.gisel_error_message(error).decode()
        gisel.gisel_error_free(error)
        raise RuntimeError(message)


class BackEnd:
    def __init__(self) -> None:
        self.modules = 0
        self.compiler = gisel.gisel_compiler_new()
        check(gisel.gisel_compiler_set(self.compiler, b"cpu", b"native"))
        engine = cpu_target.target_context.codegen()._engine
        engine.set_object_cache(JITCodeLibrary._object_compiled_hook, self.object_for)

    def compile(self, bitcode: bytes) -> bytes:
        handle = c_void_p()
        check(gisel.gisel_compile(self.compiler, bitcode, len(bitcode), ctypes.byref(handle)))
        code = ctypes.string_at(gisel.gisel_object_data(handle), gisel.gisel_object_size(handle))
        gisel.gisel_object_free(handle)
        self.modules += 1
        return code

    def object_for(self, module: Any) -> bytes:
        """If this raises, Python prints the error and Numba compiles the module with LLVM."""
        code: bytes | None = JITCodeLibrary._object_getbuffer_hook(module)
        if code is None:
            code = self.compile(module.as_bitcode())
            JITCodeLibrary._object_compiled_hook(module, code)
        return code


def spread(count: int) -> float:
    values = np.sqrt(np.arange(count) * 3.0)
    return float(values.max() - values.mean())


if __name__ == "__main__":
    back_end = BackEnd()
    print(f"Python gives {spread(1000):.6f}")
    print(f"Numba gives {numba.njit(spread)(1000):.6f}")
    print(f"gisel compiled {back_end.modules} modules")
