"""The shared clock, on a machine whose wall time and processor time the test controls."""

import pytest
from pytest import approx

from doubloon_server.shared_clock import TICK, SharedClock

TICKS_A_SECOND = round(1 / TICK)


class FakeMachine:
    def __init__(self):
        self.now, self._cpu_time = 1000.0, 7.0
        self.clock = SharedClock(lambda: self.now, lambda: self._cpu_time)

    def run(self, ticks, busy=0.0):
        """Lets time pass with the referee using `busy` cores, and returns how far the clock moved."""
        before = self.clock.read()
        for _ in range(ticks):
            self.now += TICK
            self._cpu_time += TICK * busy
            self.clock.tick()
        return self.clock.read() - before


@pytest.mark.parametrize(("busy", "rate"), [(0, 1), (0.25, 0.75), (1, 0.1), (2, 0.1)])
def test_the_clock_slows_as_the_referee_gets_busy_but_never_to_under_a_tenth(busy, rate):
    machine = FakeMachine()
    machine.run(1, busy)
    assert machine.run(TICKS_A_SECOND, busy) == approx(rate)


def test_the_clock_regains_its_rate_and_makes_up_no_time():
    machine = FakeMachine()
    machine.run(10, busy=1)
    assert 0 < machine.run(1) <= TICK
    assert machine.run(TICKS_A_SECOND) == approx(1)


def test_the_clock_moves_between_ticks():
    machine = FakeMachine()
    machine.now += 0.003
    assert machine.clock.read() == approx(0.003)


def test_a_pause_of_the_referee_is_not_counted_whoever_wakes_first():
    machine = FakeMachine()
    machine.now += 60
    assert machine.clock.read() < 2 * TICK
    machine.run(1)
    assert machine.clock.read() < 2 * TICK
    assert machine.run(TICKS_A_SECOND) == approx(1)
