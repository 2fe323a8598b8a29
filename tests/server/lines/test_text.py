"""The text that a bot is sent says all that the gRPC message does, and its page names every keyword."""

import re
from random import Random

import pytest

from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.game import first_deal
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.table import Table
from doubloon_server.lines import reader
from doubloon_server.lines.writer import MAX_SENT_LINE_BYTES, LineWriter, tag_of
from tests.rules.tables import with_all_variants
from tests.server.lines.bots import PAGE


def text_of(writer, request):
    return writer.request(request, writer.legal_moves(writer.view(request))).decode("ascii")


def requests_of(setup, seed):
    """Yields the table and the request at each move of a random game with one forfeit, and at its end."""
    table, random = Table(setup, first_deal(seed)), Random(seed)
    while not table.game.over:
        yield table, table.request(table.game.turn, game_id=3)
        if table.move_number == 5:
            table.forfeit(FaultKind.TIMEOUT, "Too slow.")
        table.apply_move(random.choice(table.game.legal_moves))
    yield table, table.request(0, game_id=3)


def setups(game):
    rules = {"rounds": [9, 9]} if game == "skull-king" else {}
    return [with_all_variants(game, seats, **rules) for seats in (2, 4)]


def test_a_request_is_written_as_the_page_says():
    view = {
        "phase": "SKULL_KING_PHASE_CANNONBALL",
        "seat": 1,
        "round": 2,
        "cards_dealt": 2,
        "hand": ["SKULL_KING_CARD_GREEN_3", "SKULL_KING_CARD_PIRATE_ROSIE"],
        "legal_numbers": [0, 1],
        "scores": [20, -10],
        "bids": [0, 2],
        "tricks_taken": [0, 0],
    }
    scored = {"round": 1, "bids": [1, 1], "tricks_taken": [1, 0], "points": [20, -10], "scores": [20, -10]}
    events = [
        {"skull_king": {"trick_ended": {"next_leader": 1}}},
        {"skull_king": {"trick_ended": {"winner": 0, "bonus": 10}}},
        {"skull_king": {"round_scored": scored}},
        {"skull_king": {"hand_dealt": {"seat": 1, "cards": view["hand"]}}},
        {"forfeited": {"seat": 0, "kind": "FAULT_KIND_TIMEOUT", "move": 6}},
    ]
    request = pb.Request(
        game_id=4,
        sequence=9,
        move_time=0.1,
        time_bank=1e-5,
        seed=0,
        catch_up=True,
        events=events,
        skull_king=view,
    )
    assert text_of(LineWriter(Setup.read("skull-king", 2, {})), request) == (
        "request 4 9\ncatch_up\nseed 0\nmove_time 0.100000\ntime_bank 0.000010\n"
        "event trick_ended -1 1 0\nevent trick_ended 0 0 10\n"
        "event round_scored 1 2 1 1 2 1 0 2 20 -10 2 20 -10\n"
        "event hand_dealt 1 2 green-3 pirate:rosie\nevent forfeited 0 timeout 6\n"
        "phase cannonball\nseat 1\nround 2\ncards_dealt 2\nhand green-3 pirate:rosie\nleader 0\n"
        "scores 20 -10\nbids 0 2\ntricks_taken 0 0\nplayed_cards\nplayed_by\ncannonballs\nwagers\n"
        "drawn\ndiscarded\nundealt_seen\nlegal open hand\nlegal cannonball\ngo 4:9\n"
    )


def test_each_finished_round_of_skull_has_a_line():
    past = {"starter": 1, "stack_sizes": [1, 2], "calls": [1, 0], "called_by": [0, 1]}
    past |= {"turned_cards": ["SKULL_CARD_SKULL"], "turned_from": [0]}
    view = {"phase": "SKULL_PHASE_BID", "past_rounds": [past, past], "legal_bids": [2], "legal_pass": True}
    text = text_of(LineWriter(Setup.read("skull", 2, {})), pb.Request(game_id=1, sequence=2, skull=view))
    assert text.endswith(
        "past_round 1 2 1 2 2 1 0 2 0 1 1 skull 1 0\n" * 2 + "legal bid 2\nlegal pass\ngo 1:2\n"
    )


def test_the_settings_are_those_of_the_pages_example_and_then_the_parameters_that_fit():
    example = re.search(r"  protocol 1\n.*?(?=  request)", PAGE, re.DOTALL)[0].replace("  ", "")
    params = {"depth": 3, "style": "bold\né", "two words": 1, "long": "x" * MAX_SENT_LINE_BYTES}
    settings = LineWriter(Setup.read("skull-king", 3, {"rounds": [2]})).settings(params)
    assert settings.decode() == example + 'param depth 3\nparam style "bold\\n\\u00e9"\n'


@pytest.mark.parametrize("game", GAMES)
def test_each_legal_line_read_back_is_that_legal_move(game):
    for setup in setups(game):
        writer = LineWriter(setup)
        for table, request in requests_of(setup, seed=1):
            view = writer.view(request)
            legal, moves = writer.legal_moves(view), []
            for name in re.findall(r"^legal (.*)", text_of(writer, request), re.MULTILINE):
                line = b"move %s %s" % (tag_of(request), name.encode())
                fields = reader.read_answer(line, request, setup.ruleset.wire, view, legal)
                moves.append(table.read_move(pb.Answer(**fields)))
            assert moves == list(table.game.legal_moves)


@pytest.mark.parametrize("game", GAMES)
def test_the_page_names_every_keyword_and_gives_every_events_values(game):
    wire, setup = GAMES[game].wire, setups(game)[-1]
    writer = LineWriter(setup)
    text = writer.settings({"a": 1}).decode() + "".join(text_of(writer, r) for _, r in requests_of(setup, 1))
    for keyword in set(re.findall(r"^(?:rule )?(\w+)", text, re.MULTILINE)):
        assert re.search(f"`{keyword}[ `]", PAGE), keyword
    section = PAGE.split(f"## {GAMES[game].title}\n")[1].split("\n## ")[0].split("| Event |")[1]
    for event in pb.Event.DESCRIPTOR.fields_by_name[wire.field].message_type.fields:
        values = re.search(f"^\\| `{event.name} (.*?)`", section, re.MULTILINE)[1].split()
        lists = [isinstance(field.default_value, list) for field in event.message_type.fields]
        assert [value.startswith("[") for value in values] == lists, event.name
