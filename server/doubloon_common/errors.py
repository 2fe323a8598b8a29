"""The errors and warnings that users see as a plain message, never as a traceback."""

from collections.abc import Iterable


class BadInput(ValueError):
    """A user's input cannot be used. The message gives the cause and says how to fix it."""


class MachineFailure(RuntimeError):
    """The machine or the referee failed, so no bot is to blame. Finished games are kept."""


class InputWarning(UserWarning):
    """A user's input was accepted but may have been misread. The command prints the message once."""


def unknown_choice(what: str, value: object, known: Iterable[str]) -> BadInput:
    """Returns the error for a value that is not among `known`, suggesting the nearest valid spelling."""
    from difflib import get_close_matches

    choices = list(known)
    shown = str(value)[:60]
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(shown.casefold(), by_folded, n=1, cutoff=0.5)
    message = f"Unknown {what} {shown!r}."
    if nearest:
        message += f" Did you mean {by_folded[nearest[0]]!r}?"
    if not choices:
        return BadInput(f"{message} There are none.")
    if len(choices) <= 16:
        message += f" The choices are: {', '.join(choices)}."
    return BadInput(message)
