"""Where a standing referee's calls run."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class ThreadForEachCall(ThreadPoolExecutor):
    """A pool only by the type that gRPC asks for. The gate and the hall limit the calls that can wait.

    A real pool would keep a thread for every seat of the busiest hour, and glibc's cache of freed memory
    in each of them would go on filling.
    """

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)

        Thread(target=run, name="call", daemon=True).start()
        return future
