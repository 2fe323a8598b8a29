import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.league.forecast import forecast
from doubloon_tournaments.league.plan import read_league_file
from tests.commands import write

CLEAN = """\
name = "Winter"
game = "skull-king"
seats = 3
games_per_bot = 60
anchor = "house"

[rules]
scoring = "rascal"
white_whale = true

[limits]
move_time = "250ms"
memory = "1GB"

[bots]
alpha = "bots/alpha.py"
beta = { source = "bots/beta", owner = "team-b", params = { Depth = 3 } }
house = { source = "heuristic", house = true }
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "league.toml").write_bytes(text.encode(encoding))
    return read_league_file(tmp_path / "league.toml")


def test_a_file_is_read_as_written(tmp_path):
    plan = read(tmp_path, CLEAN)
    setup, limits = plan.conditions.setup(), plan.conditions.limits
    assert (plan.name, plan.games_per_bot, plan.anchor, plan.sandbox) == ("Winter", 60, "house", "auto")
    assert (setup.seats, setup.rules.scoring, setup.rules.white_whale) == (3, "rascal", True)
    assert (limits.move_time, limits.time_bank, limits.memory) == (0.25, 5, 2**30)
    assert [
        (entry.name, entry.source_text, entry.owner, entry.params, entry.house) for entry in plan.entries
    ] == [
        ("alpha", "bots/alpha.py", None, {}, False),
        ("beta", "bots/beta", "team-b", {"Depth": 3}, False),
        ("house", "heuristic", None, {}, True),
    ]
    assert {entry.base for entry in plan.entries} == {tmp_path}


def edited(*changes):
    text = CLEAN
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("\n", "  \n\n  "), "utf-16-le"),
        (CLEAN.replace(" = ", "\xa0=\xa0"), "utf-8"),
        (edited(("game =", "Game ="), ("[rules]", "[RULES]"), ("white_whale", "White-Whale")), "utf-8"),
        (edited(("skull-king", " Skull King "), ("rascal", "Rascal"), ('"house"', '"HOUSE"')), "utf-8"),
        (edited(("250ms", "0.25 S"), ("1GB", "1024 mb"), ("source", "Source")), "utf-8"),
        (edited(('"250ms"', "0.25"), ('"bots/alpha.py"', "'bots\\alpha.py'")), "utf-8"),
        (edited(("= true", "= True"), ("seats = 3", "SEATS=3")), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text, encoding):
    clean, saved = read(tmp_path, CLEAN), read(tmp_path, text, encoding)
    assert (saved.settings(), saved.entries) == (clean.settings(), clean.entries)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "games_per_bot",
            "games_per_bots",
            "line 4: Unknown key 'games_per_bots'. Did you mean 'games_per_bot'?",
        ),
        ("= 60", '= "60"', "line 4: games_per_bot must be a whole number, not '60'. Write it without quotes"),
        ("= 60", "= 0", "line 4: games_per_bot must be from 1 to"),
        ("= 60", "= 999999999999", "line 4: games_per_bot must be from 1 to"),
        ("seats = 3", "seats = 9", "line 3: A table has 2 to 8 seats"),
        ("seats = 3", "seats = 3\nSeats = 4", "seats is given twice"),
        ("seats = 3", 'sandbox = "requierd"', "line 3: Unknown sandbox 'requierd'. Did you mean 'required'?"),
        ('game = "skull-king"', "", "The game is missing"),
        ('"skull-king"', '"skulls"', "line 2: Unknown game 'skulls'. Did you mean 'skull'?"),
        ('anchor = "house"', 'anchor = "hose"', "line 5: Unknown bot 'hose'. Did you mean 'house'?"),
        ("white_whale", "whale", "line 9: Unknown rule 'whale'"),
        ("white_whale = true", "white_whale = 2", "line 9: The rule white_whale must be true or false"),
        ('scoring = "rascal"', "cannonball = true", "line 8: The rule cannonball needs Rascal scoring"),
        ('scoring = "rascal"', 'scoring = "rascle"', "line 8: Unknown scoring"),
        ("move_time", "movetime", "line 12: Unknown key 'movetime'. Did you mean 'move_time'?"),
        ('"250ms"', '"soon"', "line 12: move_time must be a duration"),
        ('"250ms"', "nan", "line 12: move_time must be a duration"),
        ('"1GB"', "512", "line 13: memory must be a size with its unit"),
        ('"250ms"', "250ms", "Text, durations and sizes go in quotes"),
        ('"Winter"', "\u201cWinter\u201d", "Use straight quotes"),
        ("bots/alpha.py", "bots\\alpha.py", "Write paths with /"),
        ("bots/alpha.py", "bots\\echo.py", "line 16: source has a backslash that TOML reads as an escape"),
        ("[bots]", '[bots."line 99"]\n[bots."line 99"]', "This key is given twice"),
        ("seats = 3", "a." * 20_000 + "a = 1", "too long or too deeply nested"),
        ("seats = 3", "seats = " + "[" * 20_000, "too long or too deeply nested"),
        ("seats = 3", "seats = " + '"\\' * 200_000, "not valid TOML"),
        ("white_whale = true", "rounds = [0]", "line 9: The rule rounds lists hand sizes"),
        ("white_whale = true", 'white_whale = "scoring"', "line 9: The rule white_whale must be"),
        ("owner", "onwer", "line 17: Unknown key 'onwer'. Did you mean 'owner'?"),
        ("alpha =", "BETA =", "Two bots are called 'beta'"),
        ("alpha =", '"a\\u001b" =', "cannot be a name"),
        ('alpha = "bots/alpha.py"', "seed = 7", "move it above the first [table]"),
        ("Depth = 3", "when = 2020-01-01", "The params of beta may hold only"),
        ('"Winter"', '"' + "x" * 1_000_000 + '"', "too large"),
        ("[bots]\n", "[bots]\n" + "".join(f'b{n} = "random"\n' for n in range(500)), "at most 500"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_line_and_its_fix(tmp_path, old, new, message):
    with pytest.raises(BadInput) as refusal:
        read(tmp_path, edited((old, new)))
    assert message in str(refusal.value)


@pytest.mark.parametrize("pattern", ["in [1]", "in*/*"])
def test_each_submission_is_a_bot_named_and_owned_after_its_file_or_folder(tmp_path, pattern):
    for name in ("ann.py", "ann.zip", "team.b/bot.py", ".DS_Store", "__MACOSX/x"):
        write(tmp_path / "in [1]" / name, "")
    plan = read(tmp_path, f'game = "skull"\nbots_from = "{pattern}"')
    assert [(bot.name, bot.owner) for bot in plan.submissions] == [
        ("ann", "ann"),
        ("ann-2", "ann"),
        ("team.b", "team.b"),
    ]
    assert plan.sandbox == "required"
    assert plan.conditions.setup(len(plan.submissions)).seats == 3


def test_the_results_beside_the_submissions_are_not_taken_for_one(tmp_path):
    for name in "ada", "doubloon-results", "__macosx":
        (tmp_path / name).mkdir()
    plan = read_league_file(write(tmp_path / "league.toml", 'game = "skull"\nbots_from = "*/"'))
    assert [entry.name for entry in plan.submissions] == ["ada"]


def test_a_forecast_takes_two_spellings_of_an_owner_for_one(tmp_path):
    bots = [f'{name} = {{ source = "random", owner = "{name[:3]}" }}' for name in ("Ann1", "ann2", "bob")]
    file = write(tmp_path / "league.toml", "\n".join(['game = "skull"', "[bots]", *bots]))
    predicted = forecast(read_league_file(file))
    assert predicted.balance.same_owner_games == predicted.games
