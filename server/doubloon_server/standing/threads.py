"""The executor that runs a standing referee's gRPC calls."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class ThreadPerCallExecutor(ThreadPoolExecutor):
    """Runs each call on a new thread. It subclasses ThreadPoolExecutor only because gRPC asks for that type.

    A real pool would keep a thread for every seat of the busiest hour, and glibc's cache of freed memory in
    each thread would keep growing. `AuthInterceptor` and `TableRegistry` limit the calls that can wait.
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
