import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/reference/simulator.md"
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_the_page_has_an_example_of_every_call():
    for call in ("Game(", "Game.sample(", "make_view(", "trick_winner(", "play_game("):
        assert any(call in example for example in EXAMPLES)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_an_example_runs_by_itself_and_its_assertions_hold(number):
    exec(compile(EXAMPLES[number], PAGE.name, "exec"), {"__name__": "example"})
