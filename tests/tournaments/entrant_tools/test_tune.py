"""`doubloon tune` finds good parameters, measures them honestly, and resumes."""

import signal
from random import Random

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments import Results
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.entrant_tools.tune.defaults import real_parameters
from doubloon_tournaments.entrant_tools.tune.folder import SETTINGS_FILE, open_folder
from doubloon_tournaments.entrant_tools.tune.ranges import Range, read_ranges
from doubloon_tournaments.entrant_tools.tune.run import Tuning, tuning_entries
from doubloon_tournaments.entrant_tools.tune.search import Budget, Search
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.store.folder import DATABASE
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write
from tests.server.lines.bots import needs_perl
from tests.tournaments.leagues import query

# It always bids its parameter `bid`. With five cards at four seats, the default of 5 nearly always fails.
BOT = r"""
    $| = 1;
    print "option games_at_once 1000\nready 1 skull-king\n";
    my %params = (bid => 5);
    my ($bidding, @legal);
    while (my $line = <STDIN>) {
        chomp $line;
        my ($keyword, $rest) = split ' ', $line, 2;
        if    ($keyword eq 'param')   { %params = (%params, split ' ', $rest) }
        elsif ($keyword eq 'request') { @legal = () }
        elsif ($keyword eq 'phase')   { $bidding = $rest eq 'bid' }
        elsif ($keyword eq 'legal')   { push @legal, $rest }
        elsif ($keyword eq 'go')      { print "move $rest ", $bidding ? $params{bid} : $legal[0], "\n" }
        elsif ($keyword eq 'end')     { print "done $rest\n" }
    }
    # A test holds the first sitting of the second generation here, by creating a file.
    open(my $file, '>', '../waiting') if -e '../hold' && -e '../out/generation-2';
    select(undef, undef, undef, 0.01) while -e '../hold' && -e '../waiting';
"""
SHORT = "--rule", "rounds=5", "--time-bank", 120, "--jobs", 1, "--seed", 1
TUNE = "tune", "skull-king", "bot", "--against", "bot", *SHORT, "--json"
SEARCH = [*TUNE, "--range", "bid=0:5", "--range", "unused=0.0:1.0", "--games", 200]


@pytest.fixture
def home(tmp_path):
    write(tmp_path / "bot" / "bot.toml", 'protocol = "lines"\nrun = ["perl", "bot.pl"]')
    write(tmp_path / "bot" / "bot.pl", BOT)
    return tmp_path


def test_each_whole_number_is_as_likely_as_any_other():
    [depth] = read_ranges(["depth=-1:2"])
    values = [depth.value_at((step + 0.5) / 8) for step in range(8)]
    assert repr(values) == "[-1, -1, 0, 0, 1, 1, 2, 2]"
    assert (depth.value_at(0), depth.value_at(1)) == (-1, 2)


@pytest.mark.parametrize(("text", "third"), [("x=0:1.0", 0.333), ("x=0:3e-7", 1e-7), ("x=0.0:3000", 1000.0)])
def test_a_range_with_a_real_end_gives_short_real_values(text, third):
    [real] = read_ranges([text])
    assert repr(real.value_at(1 / 3)) == repr(third)


@pytest.mark.parametrize(
    ("code", "params", "real"),
    [
        ('self.params.get("x", -0.2)', {"x": 3}, True),
        ("this.params.x ?? .5", {}, True),
        ("DEFAULTS = {'x': 1.0}", {}, True),
        ("double x = 2.5;", {}, True),
        ('self.params["x"]', {"x": 0.5}, True),
        ('self.params.get("x", 3)', {}, False),
        ('max_x = 0.5; f(x, 0.5); x == 0.5; x * 0.5; x += 0.5; self.params["x"]', {}, False),
        ('x = 0.5; self.params.get("x", 3)', {}, False),
    ],
)
def test_a_parameter_takes_fractions_only_if_its_default_has_one(code, params, real, tmp_path):
    bot = Entry("bot", str(write(tmp_path / "bot.py", code)), params=params)
    assert ("x" in real_parameters(bot, "skull")) == real


def test_whole_ends_give_fractions_for_the_daring_of_heuristic():
    setup = Conditions("skull-king").setup_for_seats(4)
    entries = tuning_entries(setup, "heuristic", ["random"], ["heuristic.daring=3"])
    tuning = Tuning(setup, Limits(), entries, read_ranges(["daring=-1:4", "other=1:6"]), games=40, seed=1)
    assert tuning._settings(None)["--range"] == "daring=-1.0:4.0 other=1:6"


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        (["daring"], "KEY=LOW:HIGH"),
        (["daring=1:2:3"], "KEY=LOW:HIGH"),
        (["daring=0,5:1,5"], "KEY=LOW:HIGH"),
        (["bot.daring=1:2"], "name alone"),
        (["daring=2:1"], "LOW must be below HIGH"),
        (["daring=nan:1"], "must be from"),
        (["daring=0:" + "9" * 400], "must be from"),
        (["daring=0:1", "daring=0:2"], "twice"),
        ([f"p{number}=0:1" for number in range(51)], "1 to 50"),
    ],
)
def test_a_wrong_range_is_refused(ranges, message):
    with pytest.raises(BadInput, match=message):
        read_ranges(ranges)


@pytest.mark.parametrize("parameters", [1, 4, 50])
def test_the_games_are_all_used_in_whole_blocks(parameters):
    for games in *range(40, 400), 3000, 10_000_000:
        budget = Budget.split(games, parameters)
        assert budget.games == games - games % 2
        assert budget.games_per_table >= 2 and budget.games_per_table % 2 == 0
        assert budget.final_games >= games // 5 - 1


def test_the_search_finds_a_noisy_peak_also_from_candidates_that_it_did_not_propose():
    ranges, noise = [Range("real", -1.0, 4.0), Range("whole", 0, 10)], Random(1)
    proposer, follower = Search(ranges, 8, seed=1), Search(ranges, 8, seed=2)
    for _ in range(20):
        played, _ = proposer.ask(), follower.ask()
        scores = [noise.gauss(-(one["real"] ** 2) - (one["whole"] - 8) ** 2, 0.2) for one in played]
        proposer.tell(played, scores)
        follower.tell(played, scores)
    for search in proposer, follower:
        assert search.answer() == {"real": pytest.approx(0, abs=0.3), "whole": 8}


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": "1"}', '{"format": 2}', "[" * 9999])
def test_a_settings_file_that_cannot_be_read_is_named_and_kept(text, tmp_path):
    cause = "from a later release" if "2" in text else "damaged"
    file = write(tmp_path / SETTINGS_FILE, text)
    with pytest.raises(BadInput, match=f"{SETTINGS_FILE} is {cause}"), open_folder(tmp_path, {}):
        pass
    assert file.read_text() == text


def test_a_settings_file_of_format_1_opens_only_with_the_same_settings(tmp_path):
    write(tmp_path / "tune.json", '{"format": 1, "optimiser_seed": 7, "settings": {"--games": 40}}')
    with open_folder(tmp_path, {"--games": 40}) as opened:
        assert opened == (tmp_path, 7)
    with (
        pytest.raises(BadInput, match="--games was 40, and is now 60"),
        open_folder(tmp_path, {"--games": 60}),
    ):
        pass


def test_the_results_of_another_command_are_not_used_as_its_folder(tmp_path):
    results = write(tmp_path / DATABASE, "")
    with pytest.raises(BadInput, match="already holds results"), open_folder(tmp_path, {"--seed": 1}):
        pass
    assert list(tmp_path.iterdir()) == [results]


def test_opening_its_folder_as_results_points_inside_it_and_not_to_a_neighbour(tmp_path):
    for folder in "run-1", "run-2/final":
        write(tmp_path / folder / DATABASE, "")
    with pytest.raises(BadInput, match=r"inside it is .*final"):
        Results(tmp_path / "run-2")
    with pytest.raises(BadInput, match=r"Did you mean .*run-1"):
        Results(tmp_path / "run-3")


@needs_perl
@pytest.mark.slow
def test_it_finds_a_better_bid_and_a_stopped_search_ends_as_an_unbroken_one_does(home):
    whole = doubloon(*SEARCH, "--out", "whole", cwd=home)
    result = whole.json
    assert result["params"]["bid"] in (0, 1, 2) and isinstance(result["params"]["unused"], float)
    assert 0 < result["elo_low"] < result["elo"]
    assert "Generation 2 of 2, 160 of 200 games" in whole.err

    matches = [home / "whole" / name for name in ("generation-1", "generation-2", "final")]
    assert sum(len(list(Results(match).games())) for match in matches) == result["games"] == 200
    first, second, final = (set(query(match, "SELECT shuffles FROM games")) for match in matches)
    assert len(final) == result["final_games"] / 2 and not final & (first | second) and not first & second
    Results(matches[0]).verify()

    hold = write(home / "hold", "")
    with start_doubloon(*SEARCH, "--out", "out", cwd=home) as process:
        wait_until((home / "waiting").exists)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=TIMEOUT)
    hold.unlink()
    assert process.returncode == 130 and "To resume: doubloon tune skull-king bot" in err
    assert not (home / "out" / "final").exists()

    assert doubloon(*SEARCH, "--out", "out", cwd=home).json == result

    write(home / "bot" / "bot.pl", BOT + "# Edited.")
    assert "the hash of bot was" in doubloon(*SEARCH, "--out", "out", cwd=home, status=2).err


@needs_perl
@pytest.mark.slow
def test_a_parameter_that_the_bot_ignores_gets_a_warning_and_no_gain(home):
    run = doubloon(*TUNE, "--range", "bdi=0:5", "--games", 40, cwd=home)
    assert "Check that bot reads bdi" in run.err
    assert run.json["elo"] == 0


@needs_perl
@pytest.mark.slow
def test_values_that_forfeit_are_avoided_and_the_search_stops_if_all_do(home):
    run = doubloon(*TUNE, "--range", "bid=-4:4", "--games", 40, cwd=home, status=1)
    assert run.json["params"]["bid"] >= 0 and "doubloon logs" in run.err
    run = doubloon(*TUNE, "--range", "bid=6:9", "--games", 40, cwd=home, status=2)
    assert "bot forfeited every game" in run.err
