"""Runs a beginner's usual mistakes through the real command. Each message must say what to type."""

import pytest

from tests.commands import doubloon, write

VALID_BOT = """
from doubloon import run, skull, skull_king
from doubloon.skull_king import Card

class MyBot(skull_king.Bot):
    def bid(self, view):
        return 0

    def play(self, view):
        return view.legal_cards[0]

    def move(self, view): ...

run(MyBot)
"""
UNDECLARED = 'Card("tigress") if Card("tigress") in view.hand else view.legal_cards[0]'
# Each has the correct text, what was typed in its place, the expected status and the expected advice.
MISTAKES = {
    "no_run": ("run(MyBot)", "", "refused", 'if __name__ == "__main__":\n    run(MyBot)'),
    "other_game": (
        "(skull_king.Bot)",
        "(skull.Bot)",
        "refused",
        "plays skull, but this table plays skull-king",
    ),
    "misspelt": ("def play", "def paly", "refused", "Rename paly() to play()"),
    "missing": ("def bid", "def _bid", "refused", "Add: def bid(self, view)"),
    "syntax": ("Bot):", "Bot)", "refused", "SyntaxError: expected ':'"),
    "package": ("run(MyBot)", "import treasure_map", "refused", "name it in a requirements.txt"),
    "name": ("view.legal_cards[0]", "'green-1'", "faulty", "not its name: Card('green-1')"),
    "tigress": ("view.legal_cards[0]", UNDECLARED, "faulty", "play Card('tigress:pirate') or"),
}


@pytest.mark.slow
def test_each_mistake_gets_advice_that_fixes_it(tmp_path):
    for name, (right, wrong, _, _) in MISTAKES.items():
        write(tmp_path / f"in/{name}.py", VALID_BOT.replace(right, wrong))
    write(tmp_path / "in/shadow/bot.py", VALID_BOT)
    write(tmp_path / "in/shadow/random.py", "")
    expected = {name: mistake[2:] for name, mistake in MISTAKES.items()}
    expected["shadow"] = "refused", "Rename it, for example to my_random.py"

    command = (
        "check skull-king in --seats 2 --rule rounds=10,10,10 --move-time 30s --startup-time 2m --jobs 1"
    )
    report = doubloon(*command.split(), "--json", cwd=tmp_path, status=1).json
    assert report["passed"] is False
    for bot in report["bots"]:
        status, advice = expected.pop(bot["bot"])
        assert bot["status"] == status, bot
        assert advice in (bot["reason"] or bot["findings"][0]["message"])
    assert not expected
