"""Quotes the commands that messages advise, so that they can be pasted into this system's shell."""

from __future__ import annotations

import re
import shlex
import sys


def shell_command(*args: object) -> str:
    """Returns a command line for a POSIX shell, or on Windows for PowerShell."""
    words = [str(arg) for arg in args]
    return powershell_command(words) if sys.platform == "win32" else shlex.join(words)


def quoted_argument(word: str) -> str:
    """Returns one argument, quoted as `shell_command` would quote it."""
    return _quote_for_powershell(word) if sys.platform == "win32" else shlex.quote(word)


def powershell_command(words: list[str]) -> str:
    """Returns a command line for PowerShell. Where it can, it quotes as cmd.exe does too."""
    line = " ".join(map(_quote_for_powershell, words))
    # Without the call operator, PowerShell would only print a quoted program's name.
    return f"& {line}" if line.startswith(("'", '"')) else line


def _quote_for_powershell(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # PowerShell takes typographic quotation marks for plain ones.
    if re.search(r'[$`"\u201c-\u201e]|\\$', word):
        return "'{}'".format(re.sub(r"['\u2018-\u201b]", r"\g<0>\g<0>", word))
    return f'"{word}"'
