import shutil
import subprocess

import pytest

from doubloon_tournaments.entrant_tools.starter import write_starter
from tests.commands import TIMEOUT, doubloon

pytestmark = [
    pytest.mark.node,
    pytest.mark.skipif(not (shutil.which("node") and shutil.which("npm")), reason="needs node and npm"),
]
EVERY_VARIANT = (
    "kraken=on white_whale=on loot=on pirate_abilities=on scoring=rascal cannonball=on rounds=10,10"
)


def npm(*args, cwd):
    done = subprocess.run(
        [shutil.which("npm"), *args], cwd=cwd, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0, done.stdout + done.stderr


# One test, so that the packages are installed once however the tests are shared out.
@pytest.mark.slow
def test_the_node_starters_play_in_place_and_frozen(tmp_path):
    folder = tmp_path / "js"
    write_starter("skull", folder, "node")
    unready = doubloon("check", "skull", "js", cwd=tmp_path, status=1)
    assert "run `npm install` in the bot's folder" in unready.out

    npm("install", "--no-audit", "--no-fund", "--prefer-offline", cwd=folder)
    npm("test", cwd=folder)
    alone = subprocess.run(["node", "bot.js"], cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)
    assert (alone.returncode, "doubloon match" in alone.stderr) == (1, True)

    flags = "--move-time", "30s", "--jobs", 1, "--json"
    match = doubloon("match", "skull", "js", "heuristic", "--games", 40, "--seed", 1, *flags, cwd=tmp_path)
    assert [(row["games"], row["faults"]) for row in match.json["standings"]] == [(40, {})] * 2

    write_starter("skull-king", tmp_path / "king", "node")
    (folder / "node_modules").rename(tmp_path / "king/node_modules")
    npm("test", cwd=tmp_path / "king")
    rules = [f"--rule={rule}" for rule in EVERY_VARIANT.split()]
    [result] = doubloon("check", "skull-king", "king", "--seats", 3, *rules, *flags, cwd=tmp_path).json[
        "bots"
    ]
    assert (result["status"], result["warnings"]) == ("passed", [])
