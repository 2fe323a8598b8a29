"""Starts bots once, with no game to play, to see that they can."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Mapping

from doubloon_common.errors import MachineFailure
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.sitting_spec import BotReport, BotSpec, Sitting
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, Pool
from doubloon_tournaments.runner.run import POLL_SECONDS, TRIES, job_ids


def start_once(
    specs: Mapping[int, BotSpec], setup: Setup, clocks: Clocks, pool: Pool
) -> dict[int, BotReport]:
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
        news = pool.next_event(POLL_SECONDS)
        pool.stop_token.check()
        if isinstance(news, JobDone):
            reports[starting.pop(news.job)] = news.report.bots[0]
        elif isinstance(news, JobFailed):
            waiting.append(starting.pop(news.job))
            failures[waiting[-1]] += 1
            if failures[waiting[-1]] >= TRIES:
                raise MachineFailure(
                    f"A bot could not be started, through no fault of its own. {news.message}"
                )
    return reports
