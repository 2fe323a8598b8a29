"""Clients that send keepalive pings, as those behind a proxy or a home router must."""

import pytest

from tests.commands import TIMEOUT
from tests.server.standing.clients import DIRECT, Client, standing

PINGING = [*DIRECT, ("grpc.keepalive_time_ms", 1000), ("grpc.http2.max_pings_without_data", 0)]


@pytest.mark.slow
def test_a_bot_that_pings_while_it_waits_for_its_opponent_is_kept():
    with standing() as organizer:
        # The opponent never comes, so the bot is sent nothing until the start-up time is over.
        opened = organizer.open(clocks={"move_time": TIMEOUT, "startup_time": 7})
        seat = Client(organizer.address, options=PINGING).connect_seat(opened.seat_tokens[0])
        seat.play()
        assert seat.requests
