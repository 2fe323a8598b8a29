"""A beginner's usual slips, through the real command. Each message must say what to type."""

from tests.commands import doubloon, write

SOUND = """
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
# The right text, what was typed in its place, the verdict, and the cure.
SLIPS = {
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


def test_each_slip_is_told_its_cure(tmp_path):
    for name, (right, wrong, _, _) in SLIPS.items():
        write(tmp_path / f"in/{name}.py", SOUND.replace(right, wrong))
    write(tmp_path / "in/shadow/bot.py", SOUND)
    write(tmp_path / "in/shadow/random.py", "")
    expected = {name: slip[2:] for name, slip in SLIPS.items()}
    expected["shadow"] = "refused", "Rename it, for example to my_random.py"

    words = "check skull-king in --seats 2 --rule rounds=10,10,10 --move-time 30s --startup-time 2m --jobs 1"
    report = doubloon(*words.split(), "--json", cwd=tmp_path, status=1).json
    assert report["passed"] is False
    for bot in report["bots"]:
        status, cure = expected.pop(bot["bot"])
        assert bot["status"] == status, bot
        assert cure in (bot["reason"] or bot["findings"][0]["message"])
    assert not expected
