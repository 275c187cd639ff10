"""The one way kernels are compiled: lazily, cached on disk, and without the GIL.

numba's cache notices an edit to a kernel's own file only, and lists all signatures in one index,
which two processes can spoil. It names its files after the function. So each signature is cached
under a name of its own, which also holds a hash of every source that the kernel can reach.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import RLock
from typing import Any

import numba
from llvmlite import binding
from numba.core import errors, event

from cardiokit.core import progress
from cardiokit.core.sources import source_digest

_lock = RLock()


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile with numba on first call. Use bare, or with options such as `fastmath=True`."""
    if function is None:
        return partial(kernel, **options)
    dispatcher = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    if dispatcher is not function:  # else NUMBA_DISABLE_JIT is set
        sources = source_digest(Path(function.__code__.co_filename))
        dispatcher.compile = partial(_compile, dispatcher, dispatcher.compile, sources)
    return dispatcher


def _compile(dispatcher: Any, build: Callable[[Any], Any], sources: str, signature: Any) -> Any:
    function = dispatcher.py_func
    target = signature, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    variant = hashlib.sha256(repr(target).encode()).hexdigest()[:12]
    name = function.__qualname__
    with _lock:
        function.__qualname__ = f"{name}_at_{sources}_{variant}"
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # no folder is writable: compile in every run
            return build(signature)
        finally:
            function.__qualname__ = name
        folder = Path(dispatcher.stats.cache_path)
        prefix = f"{Path(function.__code__.co_filename).stem}.{name}_at_"
        try:
            return build(signature)
        except errors.NumbaError:
            raise
        except Exception:  # a damaged file can fail in any way, and a full disk only costs time
            _delete(set(folder.glob(f"{prefix}{sources}_{variant}*")))
            with suppress(OSError):
                build(signature)
            return build(signature)
        finally:
            if dispatcher.stats.cache_misses:
                _delete(set(folder.glob(f"{prefix}*")) - set(folder.glob(f"{prefix}{sources}*")))


def _delete(paths: set[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


@cache
def _announce() -> None:
    progress.notice("Compiling numerical kernels for this machine; later runs skip this.")


class _FirstCompile(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _announce()

    def on_end(self, _: event.Event) -> None:
        """Nothing to say."""


event.register("numba:compile", _FirstCompile())
