"""How long the referee waits for a bot that is catching up."""

import pytest

from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.agenda import Agenda
from doubloon_server.clocks import Clocks
from doubloon_server.plan import Watcher
from doubloon_server.seat import OpenGame, Seat
from tests.server.sittings import SHORT_GAME, fixture


def test_catching_up_on_a_game_may_take_twice_its_clocks_and_a_second():
    deal, agenda = Deal(fixture(1).key), Agenda(Clocks(move_time=0.975, time_bank=4))
    table = Table(SHORT_GAME, deal)
    while not table.game.over:
        table.answer(table.game.legal_moves[0])
    seat = Seat(OpenGame(1, fixture(1), deal, table, Watcher()), 0, agenda.call, bank=0, decisions=9)
    agenda.open(seat)
    agenda.call(seat)
    agenda.begin_again(without=None)

    # Nine moves of a second each with their grace, and the bank: 27 seconds in all.
    waits = []
    for _ in range(6):
        packed, _ = agenda.next_batch(pb.Hello())
        [request] = pb.RefereeMessage.FromString(packed).batch.requests
        assert request.catch_up
        waits.append(agenda.patience())
        agenda.caught_up(1, seconds=5)
    assert waits == pytest.approx([5.975] * 5 + [2])
