import json
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.replay.game_file import VERSION, as_game_file
from doubloon_tournaments.replay.game_file_reader import MAX_FILE_SIZE, read_game_file
from tests.tournaments.replay.recorded_games import SECRET, SETUPS, random_game, transcript_text


@pytest.fixture
def fields():
    return as_game_file(random_game("skull-king", 3, {"rounds": [2]}, fault_at=5))


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "game.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_game_file(path)

    return read


@pytest.mark.parametrize(("game", "seats", "rules"), SETUPS)
def test_a_file_gives_back_the_game_less_the_message_of_its_fault(game, seats, rules, read):
    recorded = random_game(game, seats, rules, fault_at=4)
    faults = {seat: replace(fault, message="") for seat, fault in recorded.record.faults.items()}
    assert SECRET not in json.dumps(as_game_file(recorded))
    assert read(as_game_file(recorded)) == replace(recorded, record=replace(recorded.record, faults=faults))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("name", ["skull-king", "skull-king-for-two", "skull"])
def test_a_stored_file_of_every_version_opens_whole(version, name):
    """Together, the files of one version hold every kind of move. They must never be edited."""
    path = Path(__file__).with_name("formats") / str(version) / f"{name}.json"
    original, game = json.loads(path.read_text()), read_game_file(path)
    lost = [
        key for key in original.keys() - {"version", "rules"} if as_game_file(game).get(key) != original[key]
    ]
    assert not lost, "People keep game files and parse them, so no field may go, or change its meaning."
    assert as_game_file(game)["rules"].items() >= original["rules"].items()
    assert "forfeited at move" in transcript_text(game)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_that_windows_saved_reads_the_same(fields, read, encoding):
    assert read(json.dumps(fields, indent=2).replace("\n", "\r\n").encode(encoding)) == read(fields)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(version=2, seats=None), "version 2.* Upgrade Doubloon"),
        (lambda file: file.update(rules_version=9), "version 9 of the Skull King rules"),
        (lambda file: file.update(game="chess"), "Unknown game 'chess'"),
        (lambda file: file.pop("format"), "not a game file"),
        (lambda file: file["moves"].pop(), "not over after its 8 moves"),
        (lambda file: file["moves"].append("0"), "move 10, '0', is not legal"),
        (lambda file: file["moves"].insert(0, "3"), "move 1, '3', is not legal"),
        (lambda file: file["seats"][0].update(score=999), "seat 0 has the score 999, but the moves give"),
        (lambda file: file["seats"][1].update(fault=None) or file["seats"][1].update(place=9), "the place"),
        (lambda file: file["seats"][1]["fault"].update(move=4), "not its own"),
        (lambda file: file["shuffles"]["1"].pop(), "no shuffle of 70 cards"),
        (lambda file: file["shuffles"].update({"1": 10**12}), "list of positions"),
    ],
)
def test_a_tampered_file_is_refused_with_the_reason(fields, read, change, message):
    change(fields)
    with pytest.raises(BadInput, match=message):
        read(fields)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a game file"),
        (b'{"format": "doubloon-game", "vers', "cut short"),
        (b"[" * 100_000, "deeply nested"),
        (b"9" * 5000, "too long"),
        (b" " * (MAX_FILE_SIZE + 1), "too large"),
        (bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_a_game_file_is_refused(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_any_value_in_any_field_is_refused_or_shown_as_harmless_text(fields, read):
    places = [(key,) for key in fields] + [("seats", 1, key) for key in fields["seats"][1]]
    places += [("seats", 0), ("moves", 0), ("shuffles", "1"), ("shuffles", "1", 0), ("rules", "rounds")]
    places += [("seats", 1, "fault", "kind"), ("seats", 1, "fault", "move")]
    texts = []
    for *path, key in places:
        for junk in None, True, -1, 10**40, float("nan"), "", "\x1b[2J\n\ud800", [], [[]], {"a": {}}:
            parent = tampered = deepcopy(fields)
            for step in path:
                parent = parent[step]
            parent[key] = junk
            with suppress(BadInput):
                texts.append(transcript_text(read(tampered)))
    assert any("_[2J" in text for text in texts)
    assert not any("\x1b" in text for text in texts)
