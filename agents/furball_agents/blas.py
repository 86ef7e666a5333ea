"""Keeps numpy's matrix products on the calling thread."""

from contextlib import AbstractContextManager

import numpy  # noqa: F401 (the controller finds only a BLAS that is loaded)
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, from now until the block ends.

    Our products are small. Other threads spin between them, and on a busy machine slow them 30 times over.
    """
    limit: AbstractContextManager[object] = _controller.limit(limits=1)
    return limit
