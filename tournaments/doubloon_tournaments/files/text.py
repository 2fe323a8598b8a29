"""Reads the text files that users supply. This is the only module that turns their bytes into text."""

import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from doubloon_common.errors import BadInput, InputWarning

UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_FILE_ENCODINGS = (*UNICODE_ENCODINGS, "ascii", "cp1252")


def read_text(path: str | Path, what: str, limit: int, *, redact: bool = False) -> str:
    """Returns the text of a file of at most `limit` bytes, with every line ending turned into a newline.

    `what` describes the file in messages, as in "league file". With `redact`, errors give the file's name
    without its folder. Raises BadInput if the file is missing, unreadable, too large or not text. Issues
    an InputWarning if it is read as Windows-1252, because almost any bytes are valid in that encoding.
    """
    path = Path(path)
    shown = Path(path.name) if redact else path
    data = _read_bytes(path, shown, what, limit)
    encoding = detect_encoding(data, _FILE_ENCODINGS)
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise BadInput(f"The {what} {shown} is not a text file. Save it as plain text, in UTF-8.")
    if encoding == "cp1252" and not text.isascii():
        message = (
            f"The {what} {path} is not valid UTF-8, so all of it was read as Windows-1252. "
            "If any names look wrong, correct them and save the file as UTF-8."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def detect_encoding(data: bytes, candidates: Sequence[str]) -> str | None:
    """Returns the candidate encoding that fits `data` best, or None if the data is binary."""
    import chardet

    # Lower case stops chardet from taking a title or a token that starts with "BM", "MZ" or "ID3" for an
    # image, a program or a song. By default it would also look only at the start of a large file.
    return chardet.detect(
        data.lower(),
        include_encodings=candidates,
        max_bytes=len(data) + 1,
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]


def _read_bytes(path: Path, shown: Path, what: str, limit: int) -> bytes:
    try:
        if path.is_dir():
            raise BadInput(f"{shown} is a folder. Give the path of the {what} itself.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (FileNotFoundError, NotADirectoryError):
        raise BadInput(f"There is no {what} at {shown}.{_suggest_name(path, shown)}") from None
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {shown}: {error.strerror}.") from None
    if len(data) > limit:
        raise BadInput(f"The {what} {shown} is too large: the limit is {limit:,} bytes.")
    return data


def _suggest_name(path: Path, shown: Path) -> str:
    try:
        names = {entry.name.casefold(): entry.name for entry in path.parent.iterdir() if entry.is_file()}
    except OSError:
        return ""
    nearest = get_close_matches(path.name.casefold(), names, n=1)
    return f" Did you mean {shown.parent / names[nearest[0]]}?" if nearest else ""
