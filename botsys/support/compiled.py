"""Compile hot loops with numba, and keep the machine code between runs."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])
_LUCK = Path(__file__).parents[1] / "engine" / "luck.py"


def cache_dir() -> Path:
    """Where kernels and solved games are kept: never the install, which may be read-only."""
    return Path(os.environ.get("BOTSYS_CACHE") or platformdirs.user_cache_dir("botsys"))


@cache
def _kernel_dir(packages: frozenset[Path]) -> str:
    # numba notices edits to a kernel's own file only, so the folder's name covers the others.
    usable = sorted(path for package in packages for path in package.glob("*.py"))
    sources = b"".join(path.read_bytes() for path in (*usable, _LUCK))
    return str(cache_dir() / "kernels" / hashlib.sha256(sources).hexdigest()[:16])


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's disk cache, except that a damaged file or a full disk only costs a recompile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # pickle reports damage in many ways.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile `function`. It may use its own folder's kernels, and those that its file imports.

    Kernels are serial: numba's parallel ones abort under server threads and after a fork.
    """
    compiled = numba.njit(
        function, nogil=True, forceinline=True, error_model="numpy", fastmath={"reassoc", "nsz"}
    )
    usual = numba.config.CACHE_DIR
    imported = (each.py_func for each in function.__globals__.values() if is_jitted(each))
    files = {Path(each.__code__.co_filename) for each in (function, *imported)}
    folder = _kernel_dir(frozenset(file.parent for file in files - {_LUCK} or files))
    numba.config.CACHE_DIR = folder
    with contextlib.suppress(RuntimeError):  # Nowhere to write: compile on every start.
        kept = _Cache(function)
        # numba may fall back to other folders, whose names do not cover the sources.
        if Path(kept.cache_path).is_relative_to(folder):
            compiled._cache = kept
    numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def on_stack(_: Any, count: Any) -> Any:
    """In a kernel, room for a constant number of floats, for `numba.carray` to give a shape.

    Unlike an array on the heap, it can stay in registers, and what is not read is not stored.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.get_data_type(numba.float64)
        return cgutils.alloca_once(builder, number, count.literal_value)

    return numba.types.CPointer(numba.float64)(count), build
