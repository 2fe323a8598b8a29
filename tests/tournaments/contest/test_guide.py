"""The texts that a contest shows: Markdown, the docs, the rules, and the summary of a failure."""

import re

import pytest

from doubloon_rules.registry import GAMES, Setup
from doubloon_server.bot_connection import MORE_STARTUP_TIME
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.contest.failure_summary import MAX_LENGTH, failure_summary
from doubloon_tournaments.contest.web import docs
from doubloon_tournaments.contest.web.markdown import read_article, render_markdown
from doubloon_tournaments.launch.sandbox.mounts import LIST_PROGRAMS
from doubloon_tournaments.presentation.registry import PRESENTATIONS

EVERY_VARIANT = {"scoring": "rascal"} | dict.fromkeys(
    ("cannonball", "kraken", "white_whale", "loot", "pirate_abilities"), True
)


def rules_page(seats=4, **rules):
    setup = Setup.read("skull-king", seats, rules)
    guide = PRESENTATIONS["skull-king"].rules_guide(setup)
    html = docs.game_rules(setup, guide).html
    return guide, html, set(re.findall(r"<h[23][^>]*>([^<]+)", html))


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "A <b onclick=x>word</b>",
        "[a](javascript:alert(1))",
        '```"><script>\n<script>\n```',
        "```html\n<script>\n```",
        "| a |\n|--:|\n| <script> |",
    ],
)
def test_markdown_gives_no_markup_of_its_authors(source):
    assert not re.search(r'<script|<b |href="javascript|style=', render_markdown(source))


def test_headings_fit_under_those_of_the_page_and_have_distinct_anchors():
    article = read_article("# The `title`\n\n### Prizes\n\n### Prizes\n")
    assert (article.title, article.contents) == ("The title", [("Prizes", "prizes"), ("Prizes", "prizes-1")])
    assert render_markdown("# First\n\n## Second") == "<h3>First</h3>\n<h4>Second</h4>\n"


@pytest.mark.parametrize("name", docs.DOCS)
def test_every_link_in_the_served_docs_leads_to_a_served_heading(name):
    assert docs.doc(name).title
    for address in re.findall(r'(?:href|src)="(?!https?:)([^"]*)"', docs.doc(name).html):
        page, _, anchor = address.removeprefix("/docs/").partition("#")
        target = docs.doc(page).html
        assert not anchor or f'id="{anchor}"' in target, address


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_rules_with_pictures(game):
    setup = Setup.read(game, 4, {})
    guide = PRESENTATIONS[game].rules_guide(setup)
    assert docs.game_rules(setup, guide).title == setup.ruleset.title
    assert guide.cards
    assert all(guide.is_card(name) for name, _ in guide.cards)


def test_the_base_games_rules_teach_no_variant():
    guide, html, headings = rules_page()
    assert "without variants" in guide.summary
    assert {"Following suit", "Scoring"} <= headings
    assert not {"Variants", "The judge"} & headings
    assert not re.search("--rule|Rascal|Loot|kraken|white-whale|ghost", html)


@pytest.mark.parametrize(
    ("variant", "added"),
    [
        ({"kraken": True}, {"The Kraken"}),
        ({"white_whale": True}, {"The White Whale"}),
        ({"loot": True}, {"Loot"}),
        ({"pirate_abilities": True}, {"Pirate abilities"}),
        ({"scoring": "rascal"}, {"Rascal scoring"}),
        ({"scoring": "rascal", "cannonball": True}, {"Rascal scoring", "The cannonball"}),
        ({"seats": 2}, {"Two seats"}),
    ],
    ids=lambda names: "+".join(sorted(names)),
)
def test_a_variant_adds_its_own_section(variant, added):
    headings = rules_page(**variant)[2]
    assert headings - rules_page()[2] == {"Variants", *added}
    assert ("Scoring" in headings) == ("scoring" not in variant)


def test_the_rules_give_the_hands_and_cards_that_are_really_dealt():
    guide, html, headings = rules_page(8, rounds=[2, 10], **EVERY_VARIANT)
    assert "8 seats and 2 rounds, with hands of 2 and 9." in guide.summary
    assert {("loot", "2 cards"), ("pirate:harry", "1 card")} <= set(guide.cards)
    assert "When the Kraken meets the Whale" in headings
    assert '<code class="cards">green-14 kraken pirate</code>' in html


def test_the_rules_give_the_contests_clocks_and_not_the_defaults():
    html = docs.faults_and_clocks(Limits(move_time=0.25, time_bank=7, startup_time=11)).html
    assert re.findall(r"<td>([\d.]+ m?s)</td>", html) == ["250 ms", "7 s", "11 s"]
    assert "Default" not in html
    assert "<code>illegal</code>" in html


EXITED = "It exited with code 1.\nIts last output:\n"


@pytest.mark.parametrize(
    ("message", "summary"),
    [
        (
            f'{EXITED}  File "/bot/bot.py", line 6\n    x = = 1\n        ^\nSyntaxError: bad\nCommand: x',
            "bot.py, line 6: SyntaxError: bad",
        ),
        (
            'It raised an error.\n  File "/bot/plan.py", line 2, in f\n    choice([])\n'
            '  File "/usr/lib/python3.11/random.py", line 9, in choice\nIndexError: empty\nFix it.',
            "plan.py, line 2: IndexError: empty",
        ),
        (
            "The build failed.\nbot.cpp: In function:\nbot.cpp:10:31: error: no\nbot.cpp:12:1: error: later",
            "bot.cpp:10:31: error: no",
        ),
        ("The build failed.\nMyBot.java:3: error: ';' expected", "MyBot.java:3: error: ';' expected"),
        ("The build failed.\nerror[E0425]: no `x`\n --> bot.rs:4:5", "bot.rs:4:5: error[E0425]: no `x`"),
        (f"{EXITED}  throw err;\nError: Cannot find module 'x'\n    at y", "Error: Cannot find module 'x'"),
        (
            f"{EXITED}loading\nno weights\nCommand: ./bot",
            "It exited with code 1. Its last output: no weights",
        ),
        (
            "It exited with code 0.\nIts last output:\nhi\nCommand: x\nIt never called run. Add:\n    run(A)",
            "It never called run. Add: run(A)",
        ),
        (
            f"gcc is not installed. {LIST_PROGRAMS}",
            "gcc is not installed. The Start page lists the compilers and runtimes for bots.",
        ),
        (f"Load less at start.{MORE_STARTUP_TIME}", "Load less at start."),
        ("x" * 10_000, "x" * (MAX_LENGTH - 1) + "…"),
        ("", ""),
    ],
    ids=lambda text: text[-20:],
)
def test_a_failure_is_summed_up_by_the_line_that_matters(message, summary):
    assert failure_summary(message) == summary
