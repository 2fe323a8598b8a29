"""Formats counts, durations and sizes for messages."""


def format_count(number: int, noun: str) -> str:
    """Returns the number with its noun in the singular or plural, such as "1 game" or "1,200 games"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
