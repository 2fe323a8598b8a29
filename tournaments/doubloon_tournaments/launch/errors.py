"""The refusal of a bot, through its own fault."""

from __future__ import annotations

from doubloon_common.errors import BadInput


class BotRefused(BadInput):
    """The message is short and names no local path, so standings can show it. `log` is for its author."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


def quoted(text: str) -> str:
    """An entrant's own words, such as a file's name: short, and with no control characters."""
    return repr(text if len(text) <= 80 else f"{text[:40]}...{text[-37:]}")
