"""The one place that decodes the text files that people hand us."""

import codecs
import stat
from difflib import get_close_matches
from pathlib import Path

from doubloon_common.errors import BadInput

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: str | Path, what: str, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with every line ending in a plain newline.

    `what` names the file in messages, as in "league file".
    """
    path = Path(path)
    data = _read_bytes(path, what, limit)
    try:
        text = _decode(data)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise BadInput(f"The {what} {path} is not a text file. Save it as plain text, in UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, what: str, limit: int) -> bytes:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise BadInput(f"{path} is a folder. Give the {what} itself.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (FileNotFoundError, NotADirectoryError):
        raise BadInput(f"There is no {what} at {path}.{_nearest_name(path)}") from None
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise BadInput(f"The {what} {path} is too large: the limit is {limit:,} bytes.")
    return data


def _nearest_name(path: Path) -> str:
    try:
        neighbours = {entry.name.casefold(): entry for entry in path.parent.iterdir() if entry.is_file()}
    except OSError:
        return ""
    nearest = get_close_matches(path.name.casefold(), neighbours, n=1)
    return f" Did you mean {neighbours[nearest[0]]}?" if nearest else ""


def stream_encoding(start: bytes) -> str:
    """The encoding of a text that begins with these bytes, where it cannot be read whole."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    # In UTF-16, every other byte of Latin text is zero.
    even_zeros, odd_zeros = start[0:2000:2].count(0), start[1:2000:2].count(0)
    if abs(even_zeros - odd_zeros) > len(start[:2000]) / 8:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    return "utf-8"


def _decode(data: bytes) -> str:
    encoding = stream_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise
        return data.decode("cp1252")
