"""The clock of a crowded referee, on a machine whose time the test dictates."""

from importlib.util import module_from_spec
from queue import SimpleQueue

import pytest
from pytest import approx

from doubloon_server import shared_clock
from doubloon_server.shared_clock import TICK
from tests.commands import PATIENCE

TICKS_A_SECOND = round(1 / TICK)


class Machine:
    """Stands in for the `time` module. The clock's own thread sleeps until `run` wakes it."""

    def __init__(self):
        self.now, self._processor = 1000.0, 7.0
        self._asleep, self._alarm = SimpleQueue(), SimpleQueue()
        # A copy of the module, since the clock of other tests' referees must go on keeping real time.
        own = module_from_spec(shared_clock.__spec__)
        shared_clock.__spec__.loader.exec_module(own)
        own.time = self
        self.clock = own.SharedClock()
        self._asleep.get(timeout=PATIENCE)

    def monotonic(self):
        return self.now

    def process_time(self):
        return self._processor

    def sleep(self, _seconds):
        self._asleep.put(None)
        self._alarm.get()

    def run(self, ticks, busy=0.0):
        """Returns how far the clock moved."""
        before = self.clock.read()
        for _ in range(ticks):
            self.now += TICK
            self._processor += TICK * busy
            self._alarm.put(None)
            self._asleep.get(timeout=PATIENCE)
        return self.clock.read() - before


@pytest.mark.parametrize(("busy", "pace"), [(0, 1), (0.25, 0.75), (1, 0.1), (2, 0.1)])
def test_the_clock_slows_as_the_referee_gets_busy_but_never_to_under_a_tenth(busy, pace):
    machine = Machine()
    machine.run(1, busy)
    assert machine.run(TICKS_A_SECOND, busy) == approx(pace)


def test_the_clock_regains_its_pace_and_makes_up_no_time():
    machine = Machine()
    machine.run(10, busy=1)
    assert 0 < machine.run(1) <= TICK
    assert machine.run(TICKS_A_SECOND) == approx(1)


def test_the_clock_moves_between_ticks():
    machine = Machine()
    machine.now += 0.003
    assert machine.clock.read() == approx(0.003)


def test_a_pause_of_the_referee_is_not_counted_whoever_wakes_first():
    machine = Machine()
    machine.now += 60
    assert machine.clock.read() < 2 * TICK
    machine.run(1)
    assert machine.clock.read() < 2 * TICK
    assert machine.run(TICKS_A_SECOND) == approx(1)
