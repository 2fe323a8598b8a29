"""Feeds one reader damaged input, in a process whose memory and processor time are capped.

`python -m tests.tournaments.fuzz.readers READER FIRST_SEED STOP_SEED` prints each seed before it is tried,
and at the end how many inputs were refused. A reader may accept its input or raise BadInput.
"""

import io
import json
import resource
import shutil
import signal
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

from doubloon_common.errors import BadInput, InputWarning
from doubloon_tournaments import NotVerified, Results
from doubloon_tournaments.contest.settings import read_settings
from doubloon_tournaments.launch.layout import find_layout
from doubloon_tournaments.launch.requirements import read_requirements
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.ratings.results_file import rate_file
from doubloon_tournaments.replay.game_file_reader import read_game_file
from tests.tournaments.fuzz.damage import damage_a_cell, damaged_bytes, damaged_json, damaged_text

MAX_MEMORY = 1 << 30
MAX_PROCESSOR_SECONDS = 4
"""For each input. Waiting for a core does not count, so the cap holds on a busy machine too."""

STORED = Path(__file__).parents[1] / "store" / "formats" / "1"
GAMES = ("skull-king", "skull")
MANIFEST = 'run = ["python", "bot.py"]\nbuild = ["make"]\nexclude = ["notes", "*.log"]\n'
REQUIREMENTS = 'scipy>=1.11\nonnxruntime[gpu]==1.20.1 ; python_version >= "3.11"  # A comment.\n'
SHARED_SETTINGS = """
[rules]
rounds = [1, 2]
kraken = true
[limits]
move_time = "250ms"
time_bank = 2.5
memory = "1GB"
games_per_sitting = 4
"""
LEAGUE = f"""name = "Winter"\ngame = "skull-king"\nseats = 2\ngames_per_bot = 8\nseed = 1\nanchor = "ann"
bots_from = "entries"{SHARED_SETTINGS}[bots]\nbob = "random"
ann = {{ source = "heuristic", owner = "Ann", house = true, params = {{ depth = 3 }} }}
"""
CONTEST = f"""name = "Winter"\ngame = "skull-king"\nseats = 4\ndeadline = 2030-01-01T12:00:00Z
{SHARED_SETTINGS}[finals]\ngames_per_bot = 8\n[house]\nheuristic = "heuristic"
"""
TABLES = (
    "a,b,score_a\nAnn,Bob,1\nBob,Cy,0.5\nCy,Ann,0\n",
    "game;deal;seat;bot;place;contested\n1;1;0;Ann;1;1\n1;1;1;Bob;2;1\n2;1;0;Bob;1;1\n2;1;1;Ann;1;0\n",
)


def saved(path, data):
    path.write_bytes(data)
    return path


def league_file(folder, random):
    read_league_file(saved(folder / "league.toml", damaged_text(LEAGUE, random)))


def contest_file(folder, random):
    read_settings(saved(folder / "contest.toml", damaged_text(CONTEST, random)))


def bot_folder(folder, random):
    name, text = random.choice((("bot.toml", MANIFEST), ("requirements.txt", REQUIREMENTS)))
    saved(folder / "bot.py", b"pass")
    saved(folder / name, damaged_text(text, random))
    find_layout(folder, folder, 1 << 20).files(1 << 20)
    read_requirements(folder)


def bot_zip(folder, random):
    data, odd_name = io.BytesIO(), damaged_text("my bot/data/notes.txt", random).decode(errors="ignore")
    with zipfile.ZipFile(data, "w") as archive:
        for name in "my bot/bot.toml", "my bot/bot.py", random.choice((odd_name[:15_000], "my bot/é")):
            archive.writestr(zipfile.ZipInfo(name or "x"), MANIFEST, zipfile.ZIP_DEFLATED)
    content = damaged_bytes(data.getvalue(), random) if random.random() < 0.8 else data.getvalue()
    find_layout(saved(folder / "bot.zip", content), folder / "unpacked", 1 << 20).files(1 << 20)


def results_csv(folder, random):
    rate_file(saved(folder / "results.csv", damaged_text(random.choice(TABLES), random)))


def game_file(folder, random):
    text = stored_game(random.choice(GAMES))
    data = damaged_json(text, random).encode() if random.random() < 0.7 else damaged_text(text, random)
    read_game_file(saved(folder / "game.json", data))


def stored_rows(folder, random):
    path = saved(folder / "results.sqlite", stored_results(random.choice(GAMES)))
    damage_a_cell(path, random)
    read_everything(folder)


def stored_bytes(folder, random):
    data = bytearray(stored_results(random.choice(GAMES)))
    # Most of a small database is empty space, in which damage would change nothing.
    while not data[position := random.randrange(len(data))]:
        pass
    data[position] ^= 1 << random.randrange(8)
    saved(folder / "results.sqlite", data)
    read_everything(folder)


def read_everything(folder):
    """Reads the results in every way, even after one way has refused them."""
    results, refusal = Results(folder), None
    for read in (
        lambda: json.dumps(results.standings(), allow_nan=False),
        lambda: list(results.games()),
        lambda: list(results.logs("heuristic")),
        lambda: json.dumps(results.replay(1), allow_nan=False),
        lambda: results.report(replays=1),
    ):
        try:
            read()
        except BadInput as error:
            refusal = error
    with suppress(NotVerified):
        results.verify()
    if refusal:
        raise refusal


@cache
def stored_results(game):
    """Returns the bytes of a small league's results, in the current format."""
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copyfile(STORED / f"{game}.sqlite", Path(folder) / "results.sqlite")
        Results(folder)
        return path.read_bytes()


@cache
def stored_game(game):
    with tempfile.TemporaryDirectory() as folder:
        return json.dumps(Results(saved(Path(folder) / "games.sqlite", stored_results(game))).replay(1))


def main(reader, first_seed, stop_seed):
    warnings.simplefilter("ignore", InputWarning)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    refused = 0
    for seed in range(int(first_seed), int(stop_seed)):
        print(f"Seed {seed}", flush=True)
        # The timer's signal kills the process, even while it is in compiled code.
        signal.setitimer(signal.ITIMER_PROF, MAX_PROCESSOR_SECONDS)
        with tempfile.TemporaryDirectory() as folder:
            try:
                globals()[reader](Path(folder), Random(seed))
            except BadInput:
                refused += 1
    print(refused)


if __name__ == "__main__":
    main(*sys.argv[1:])
