"""Keep numerical libraries to one thread, since more would change the order of their sums."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  A controller sees only the libraries that were loaded before it.
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    with _controller().limit(limits=1):
        yield


@contextmanager
def fitting() -> Iterator[None]:
    """`one_thread`, with scikit-learn loaded and its validation of parameters turned off.

    scikit-learn is imported lazily, since it would add 60 MB to every worker.
    """
    from sklearn import config_context

    with one_thread(), config_context(skip_parameter_validation=True):
        yield
