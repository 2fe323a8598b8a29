"""The error that is raised for a bot that cannot be accepted."""

from __future__ import annotations

from doubloon_common.errors import BadInput


class BotRefused(BadInput):
    """A bot cannot be frozen, built or run, and the cause is in the bot and not in the machine.

    The message is short and contains no local path, so that the standings can show it. `log` has the details
    for the bot's author.
    """

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


def quoted(text: str) -> str:
    """Quotes untrusted text, such as a file name, shortening it and escaping control characters."""
    return repr(text if len(text) <= 80 else f"{text[:40]}...{text[-37:]}")
