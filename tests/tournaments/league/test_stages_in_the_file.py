"""Reading `[[stages]]`, and the forecast that `--dry-run` makes of them."""

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.league.forecast import forecast
from doubloon_tournaments.league.plan import read_league_file
from tests.commands import write

FILE = """\
game = "skull"
games_per_bot = 40
bots = { a = "random", b = "random", c = "random", d = "random", h = { source = "random", house = true } }

[[stages]]
keep = 4

[[stages]]
Keep = 3
games-per-bot = 98
settle = 2
carry = False
"""


def read(tmp_path, text):
    return read_league_file(write(tmp_path / "league.toml", text))


def test_stages_are_read_and_counted(tmp_path):
    plan = read(tmp_path, FILE)
    assert plan.stages == (Stage(4, 1000), Stage(3, 98, settle=2, carry=False))
    size = forecast(plan)
    assert [(stage.bots, stage.games) for stage in size.stages][1:] == [(4, 1000), (4, 100)]
    assert size.games == size.stages[0].games + 1100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Keep = 3", "keep = 5", "line 9: keep is 5, but the stage before keeps only 4"),
        ("Keep = 3", "", "line 8: A stage needs the number of bots"),
        ("Keep = 3", "keep = 1", "line 9: keep must be from 2"),
        ("Keep = 3", "keep = 2", "a table has 4 seats, and the league has 1 house bot"),
        ("settle = 2", "settle = 4", "line 11: settle must be from 1 to 3"),
        ("= 98", "= 0", "line 10: games_per_bot must be from 1"),
        ("[[stages]]\nkeep = 4\n\n[[stages]]", "[stages]", "double brackets"),
        ("[[stages]]\nkeep = 4\n", "[[stages]]\nkeep = 4\n" * 20, "at most 20 stages"),
    ],
    ids=range(8),
)
def test_a_mistake_in_a_stage_is_named(tmp_path, old, new, message):
    with pytest.raises(BadInput, match=message):
        forecast(read(tmp_path, FILE.replace(old, new)))
