"""Starts bots once, with no game to play, to see that they can."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Mapping

from doubloon_rules.games import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.launcher import Launcher
from doubloon_server.plan import ChairReport, Guest, Sitting
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.runner.news import Done, Failed, Job, Pool
from doubloon_tournaments.runner.run import TRIES, job_ids


def start_once(
    launchers: Mapping[int, Launcher], setup: Setup, clocks: Clocks, pool: Pool
) -> dict[int, ChairReport]:
    waiting = deque(launchers)
    starting: dict[int, int] = {}
    reports: dict[int, ChairReport] = {}
    failures: Counter[int] = Counter()
    while waiting or starting:
        while waiting and len(starting) < pool.capacity:
            bot = waiting.popleft()
            job = Job(next(job_ids), Sitting(setup, clocks, (Guest(launchers[bot]),), ()))
            starting[job.id] = bot
            pool.submit(job)
        news = pool.hear(timeout=0.5)
        if isinstance(news, Done):
            reports[starting.pop(news.job)] = news.report.chairs[0]
        elif isinstance(news, Failed):
            waiting.append(starting.pop(news.job))
            failures[waiting[-1]] += 1
            if failures[waiting[-1]] >= TRIES:
                raise MachineFailure(
                    f"A bot could not be started, through no fault of its own. {news.message}"
                )
    return reports
