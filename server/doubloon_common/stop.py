"""Stops a run from another thread."""

import threading


class Stopped(BaseException):
    """A run ended because its stop token was set. It is not a failure, so `except Exception` lets it pass."""


class StopToken(threading.Event):
    """Asks a run to stop.

    Any thread may set the token. The run then keeps its finished games and raises Stopped.
    """

    def check(self) -> None:
        """Raises Stopped if the token is set."""
        if self.is_set():
            raise Stopped
