"""Converts between file names and text. A bot's files are named in UTF-8 on disk, whatever the locale is.

Both functions change nothing where Python itself uses UTF-8 for file names, as it does almost everywhere.
"""

import os


def disk_name(text: str) -> str:
    """Returns the path to give Python so that the name on disk is `text` in UTF-8."""
    try:
        return os.fsdecode(text.encode())
    except UnicodeError:
        return text


def text_name(path: str) -> str:
    """Reverses `disk_name`. A name that is not in UTF-8 on disk is returned as it is."""
    try:
        return os.fsencode(path).decode()
    except UnicodeError:
        return path
