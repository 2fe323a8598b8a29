"""Starts bots once, with no game to play, to check that they can start."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Mapping

from doubloon_common.errors import MachineFailure
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.sitting_spec import BotReport, BotSpec, Sitting
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, Pool
from doubloon_tournaments.runner.run import MAX_ATTEMPTS, POLL_SECONDS, job_ids


def start_once(
    specs: Mapping[int, BotSpec], setup: Setup, clocks: Clocks, pool: Pool
) -> dict[int, BotReport]:
    """Starts each bot in a sitting of its own, and returns the reports under the same keys as `specs`.

    Raises MachineFailure if a sitting keeps failing for a reason that is not the bot's fault.
    """
    waiting = deque(specs)
    starting: dict[int, int] = {}
    reports: dict[int, BotReport] = {}
    failures: Counter[int] = Counter()
    while waiting or starting:
        while waiting and len(starting) < pool.capacity:
            bot = waiting.popleft()
            job = Job(next(job_ids), Sitting(setup, clocks, (specs[bot],), ()))
            starting[job.id] = bot
            pool.submit(job)
        event = pool.next_event(POLL_SECONDS)
        pool.stop_token.check()
        if isinstance(event, JobDone):
            reports[starting.pop(event.job)] = event.report.bots[0]
        elif isinstance(event, JobFailed):
            waiting.append(starting.pop(event.job))
            failures[waiting[-1]] += 1
            if failures[waiting[-1]] >= MAX_ATTEMPTS:
                raise MachineFailure(f"Could not start a bot, through no fault of its own: {event.message}")
    return reports
