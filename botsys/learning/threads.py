"""Keep numerical libraries to one thread, since more would change the order of their sums."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    import sklearn.linear_model  # noqa: F401  A controller sees only the libraries loaded before it.

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Fit inside this. It also spares each of a generation's hundreds of fits some checks."""
    from sklearn import config_context

    with _controller().limit(limits=1), config_context(skip_parameter_validation=True):
        yield
