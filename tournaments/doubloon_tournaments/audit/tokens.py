"""Reads source files as tokens that do not depend on names, comments or layout."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Name, Number, Punctuation, String, is_token_subtype

MAX_FILE_BYTES = 200_000
_MAX_LINE_LENGTH = 2000
_SUFFIXES = (
    ".py .pyx .js .mjs .cjs .ts .java .kt .scala .c .cc .cpp .cxx .h .hpp .rs .go .cs .rb .lua .jl .hs .ml "
    ".swift .zig .nim .php .sh .pl .pm .r"
)
_SOURCE_SUFFIXES = frozenset(_SUFFIXES.split())
# Pygments assigns these suffixes to other languages. A header is read as C++, whose lexer also reads C.
_LEXER_SUFFIXES = {".h": ".cpp", ".pl": ".perl", ".r": ".R"}


class Token(NamedTuple):
    """One token of a source file."""

    shape: str
    """The token's text, or a placeholder for any name, number or string."""
    literal: str
    """The text of a number or a string, and otherwise empty."""
    line: int


def is_source(name: str) -> bool:
    """Returns whether a path within a bot is that of source code, and not of an installed package."""
    return Path(name).suffix.lower() in _SOURCE_SUFFIXES and "node_modules" not in name.split("/")


def read_tokens(file: Path) -> tuple[Token, ...]:
    """Returns the tokens of a file for which `is_source` is true."""
    return _tokens(file.read_bytes(), file.suffix.lower())


@cache
def _lexer(suffix: str) -> Lexer:
    lexer_class = find_lexer_class_for_filename("bot" + _LEXER_SUFFIXES.get(suffix, suffix))
    assert lexer_class is not None
    return lexer_class()


# Most bots in a language share the files of its starter.
@lru_cache(64)
def _tokens(data: bytes, suffix: str) -> tuple[Token, ...]:
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    # Some lexers take quadratic time on a long line, or on a long run of blank ones.
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if 0 < len(line) <= _MAX_LINE_LENGTH]
    tokens: list[Token] = []
    for shape, literal, index in _lex("".join(f"{line}\n" for _, line in lines), _lexer(suffix)):
        previous = tokens[-1].shape if tokens else ""
        if shape == previous == "<string>":
            # A lexer splits a string into its quotes, its text and its escapes.
            tokens[-1] = tokens[-1]._replace(literal=(tokens[-1].literal + literal)[:_MAX_LINE_LENGTH])
            continue
        if previous == "," and shape in ")]}":
            tokens.pop()
        # Formatters add and remove parentheses, as they do trailing commas.
        if shape not in ("(", ")"):
            tokens.append(Token(shape, literal, lines[index][0]))
    return tuple(tokens)


def _lex(text: str, lexer: Lexer) -> Iterator[tuple[str, str, int]]:
    """Yields each token's shape, its literal, and the index of its line."""
    index = 0
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        is_comment = is_token_subtype(kind, Comment) or is_token_subtype(kind, String.Doc)
        if is_comment or not value.strip() or value == "\\\n":
            pass
        elif is_token_subtype(kind, Name):
            yield "<name>", "", index
        elif is_token_subtype(kind, Number):
            yield "<number>", value, index
        elif is_token_subtype(kind, String):
            yield "<string>", value.strip("'\""), index
        elif is_token_subtype(kind, Punctuation):
            yield from ((mark, "", index) for mark in value.strip() if mark != ";")
        else:
            yield value.strip(), "", index
        index += value.count("\n")
