"""Turns Markdown into HTML for a contest's pages. Raw HTML in the source stays text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound


@dataclass(frozen=True)
class Article:
    """A rendered Markdown document."""

    title: str | None
    """The text of the top-level heading that the document starts with. `html` leaves that heading out."""
    html: Markup
    contents: list[tuple[str, str]]
    """The text and the anchor of each second-level heading."""


def highlighted(code: str, language: str) -> Markup:
    """Returns source code as HTML with a class on each token. An unknown language gets no colours."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return Markup.escape(code)
    return Markup(pygments.highlight(code, lexer, HtmlFormatter(nowrap=True)))


def _highlight_block(code: str, language: str, attributes: str) -> str:
    return str(highlighted(code, language))


_PARSER = MarkdownIt("js-default", {"html": False, "highlight": _highlight_block})


def read_article(
    source: str,
    resolve_link: Callable[[str], str | None] = lambda target: target,
    is_card: Callable[[str], bool] = lambda name: False,
    top_level: int = 2,
) -> Article:
    """Renders a document whose headings, apart from its title, are to start at `top_level`.

    `resolve_link` gives the address for a link's target, or None to leave only the link's text. A table's
    cell that only lists names for which `is_card` is true is marked, for cards.js to draw.
    """
    tokens, title = _PARSER.parse(source), None
    if tokens and tokens[0].tag == "h1":
        title, tokens = _plain_text(tokens[1]), tokens[3:]
    _shift_headings(tokens, top_level)
    contents: list[tuple[str, str]] = []
    anchors: Counter[str] = Counter()
    for before, token in pairwise(tokens):
        if before.type == "heading_open" and top_level == 2:
            text = _plain_text(token)
            before.attrSet("id", anchor := _anchor(text, anchors))
            if before.tag == "h2":
                contents.append((text, anchor))
        if token.children:
            token.children = list(_with_resolved_links(token.children, resolve_link))
            if before.type == "td_open":
                _mark_cards(token.children, is_card)
    for token in tokens:
        # The content security policy forbids the inline style that aligns a column.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        # Whatever can scroll sideways must be reachable by keyboard.
        if token.type == "table_open":
            token.attrSet("tabindex", "0")
    html = _PARSER.renderer.render(tokens, _PARSER.options, {}).replace("<pre>", '<pre tabindex="0">')
    return Article(title, Markup(html), contents)


def render_markdown(source: str, top_level: int = 3, resolve_link: Callable[[str], str] = str) -> Markup:
    """Returns the HTML of a text that is part of a page, such as an announcement."""
    # The empty title keeps a first heading of the text's own from being taken for one.
    return read_article(f"#\n\n{source}", resolve_link, top_level=top_level).html


def sections(source: str) -> Iterator[tuple[int, str, str]]:
    """Yields the level, the text and the Markdown of each heading, with all that precedes the next one."""
    tokens, lines = _PARSER.parse(source), source.splitlines(keepends=True)
    headings = [
        (token.map[0], int(token.tag[1]), text.content)
        for token, text in pairwise(tokens)
        if token.type == "heading_open" and token.map
    ]
    for (start, level, heading), (end, _, _) in pairwise([*headings, (len(lines), 0, "")]):
        yield level, heading, "".join(lines[start:end])


def _shift_headings(tokens: Sequence[Token], top_level: int) -> None:
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    shift = top_level - min((int(token.tag[1]) for token in headings), default=top_level)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"


def _plain_text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or ())


def _anchor(heading: str, used: Counter[str]) -> str:
    """Returns the anchor that GitHub gives a heading, since links in the docs are written for that."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") or "section"
    used[anchor] += 1
    return anchor if used[anchor] == 1 else f"{anchor}-{used[anchor] - 1}"


def _with_resolved_links(inline: Sequence[Token], resolve: Callable[[str], str | None]) -> Iterator[Token]:
    address = None
    for token in inline:
        if token.type == "link_open":
            address = resolve(str(token.attrs["href"]))
            token.attrSet("href", address or "")
        elif token.type == "image":
            token.attrSet("src", resolve(str(token.attrs["src"])) or "")
        if address is not None or token.type not in ("link_open", "link_close"):
            yield token


def _mark_cards(inline: Sequence[Token], is_card: Callable[[str], bool]) -> None:
    code = [token for token in inline if token.type == "code_inline"]
    rest = {token.content.strip() for token in inline if token.type != "code_inline"}
    if rest <= {"to"} and all(is_card(name) for token in code for name in token.content.split(" ")):
        for token in code:
            token.attrSet("class", "cards")
