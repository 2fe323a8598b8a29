"""How long the referee waits for a bot that is catching up."""

import pytest

from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.clocks import Clocks
from doubloon_server.request_queue import RequestQueue
from doubloon_server.seat import OpenGame, OpenSeat
from tests.server.sittings import SHORT_GAME, fixture


def test_catching_up_on_a_game_may_take_twice_its_clocks_and_a_second():
    deal, requests_due = Deal(fixture(1).key), RequestQueue(Clocks(move_time=0.975, time_bank=4))
    table = Table(SHORT_GAME, deal)
    while not table.game.over:
        table.answer(table.game.legal_moves[0])
    seat = OpenSeat(OpenGame(1, fixture(1), deal, table, None), 0, requests_due.call, bank=0, decisions=9)
    requests_due.open(seat)
    requests_due.call(seat)
    requests_due.begin_again(without=None)

    # Nine moves of a second each with their grace, and the bank: 27 seconds in all.
    waits = []
    for _ in range(6):
        packed, _ = requests_due.next_batch(pb.Hello())
        [request] = pb.RefereeMessage.FromString(packed).batch.requests
        assert request.catch_up
        waits.append(requests_due.patience())
        requests_due.caught_up(1, seconds=5)
    assert waits == pytest.approx([5.975] * 5 + [2])
