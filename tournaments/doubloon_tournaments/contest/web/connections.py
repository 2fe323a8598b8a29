"""Closes connections on which no request arrives. uvicorn alone does so only after a response."""

from __future__ import annotations

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_TIMEOUT = 10.0
"""The seconds within which a request's headers must be complete, after connecting or after a response."""


class IdleClosingProtocol(H11Protocol):
    """An HTTP connection that a client cannot hold open by staying silent, or by sending a byte at a time."""

    _idle_timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle_timer = self.loop.call_later(IDLE_TIMEOUT, self._close_if_idle)

    def on_response_complete(self) -> None:
        self._idle_timer.cancel()
        self._idle_timer = self.loop.call_later(IDLE_TIMEOUT, self._close_if_idle)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_timer.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        # A request that is under way has time limits of its own.
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()
