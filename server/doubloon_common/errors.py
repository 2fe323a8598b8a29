"""The errors that are shown to a person as a message, never as a traceback."""

from collections.abc import Iterable


class BadInput(ValueError):
    """Something that a person gave us cannot be used. The message names the cause and the cure."""


class MachineFailure(RuntimeError):
    """The machine or the referee failed. Finished work is kept."""


def unknown_choice(what: str, word: object, known: Iterable[str]) -> BadInput:
    """The refusal of a misspelt word, with the nearest valid spelling."""
    from difflib import get_close_matches

    choices = list(known)
    shown = str(word)[:60]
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
