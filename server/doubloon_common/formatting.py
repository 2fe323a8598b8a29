"""Formats counts, durations and sizes for messages."""

from collections.abc import Iterable, Sequence
from itertools import groupby


def format_count(number: int, noun: str) -> str:
    """Returns the number with its noun in the singular or plural, such as "1 game" or "1,200 games"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def join_names(names: Sequence[str], conjunction: str = "and") -> str:
    """Returns the names as a list in a sentence, such as "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def format_ranges(numbers: Iterable[int]) -> str:
    """Formats rising numbers with each run as a range, such as "12,40-60"."""
    runs = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def format_seconds(seconds: float) -> str:
    """Formats a duration, such as "250 ms" or "1.5 s"."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{round(seconds, 2):g} s"


def format_size(size: float) -> str:
    """Formats a number of bytes, such as "12 bytes" or "1.5 MB"."""
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 1024 or unit == "GB":
            break
        size /= 1024
    return f"{round(size, 1):g} {unit}"
