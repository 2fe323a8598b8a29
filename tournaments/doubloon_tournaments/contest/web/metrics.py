"""The route /metrics, which Prometheus reads with an organizer's token."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator
from datetime import datetime

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doubloon.internal.faults import FaultKind
from doubloon_tournaments.contest.finals import finals_state
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.web.dependencies import ApiOrganizer
from doubloon_tournaments.entrant_tools.check_result import CheckStatus
from doubloon_tournaments.store.database import transaction

_BUCKETS = (0.01, 0.05, 0.25, 1, 5, 30)

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def metrics(request: Request, _: ApiOrganizer) -> Response:
    """Returns the metrics in the format that the scraper asks for."""
    encode, content_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(request.app.state.metrics.registry), headers={"Content-Type": content_type})


class Metrics(Collector):
    """The metrics of one server. All but those of requests are read when they are asked for."""

    def __init__(self, contest: Contest, is_working: Callable[[], bool]) -> None:
        self._contest, self._is_working = contest, is_working
        self.registry = CollectorRegistry()
        self.requests = Histogram(
            "doubloon_request_duration_seconds",
            "The time taken to answer requests.",
            ("route", "status"),
            buckets=_BUCKETS,
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        """Yields the contest's state. None of it gives away a result of the finals."""
        contest = self._contest
        is_healthy = self._is_working() and not contest.problems()
        yield _gauge("healthy", "1 while /api/v1/health answers 200, and otherwise 0.", is_healthy)
        yield _gauge(
            "disk_free_bytes", "The free space for the contest.", shutil.disk_usage(contest.folder).free
        )
        yield _gauge("deadline_timestamp_seconds", "The deadline.", contest.settings.deadline.timestamp())
        with contest.database() as database, transaction(database, write=False):
            query = "SELECT count(*) FROM entrants WHERE NOT house AND approved AND deleted_at IS NULL"
            yield _gauge("entrants", "The approved teams.", database.execute(query).fetchone()[0])
            query = "SELECT count(*) FROM entrants WHERE NOT approved AND deleted_at IS NULL"
            yield _gauge("unapproved_entrants", "The teams that wait.", database.execute(query).fetchone()[0])
            yield from _submission_metrics(database)
            yield from _ladder_metrics(database)
            finals = finals_state(contest, database)
        yield _gauge("finals_games", "The games of the finals that are stored.", finals.games)
        yield _gauge("finals_planned_games", "The games of the stages that have begun.", finals.planned_games)


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"doubloon_{name}", description, value)


def _submission_metrics(database: ContestDatabase) -> Iterator[Metric]:
    counts = dict(database.execute("SELECT status, count(*) FROM submissions GROUP BY status").fetchall())
    yield _gauge("waiting_submissions", "The submissions in the queue.", counts.get(CheckStatus.WAITING, 0))
    [oldest] = database.execute(
        "SELECT min(received_at) FROM submissions WHERE status = 'waiting'"
    ).fetchone()
    wait = time.time() - datetime.fromisoformat(oldest).timestamp() if oldest else 0
    yield _gauge("longest_wait_seconds", "The age of the oldest submission in the queue.", wait)
    verdicts = CounterMetricFamily("doubloon_verdicts", "The submissions with a verdict.", labels=["status"])
    for status in CheckStatus:
        if status != CheckStatus.WAITING:
            verdicts.add_metric([status], counts.get(status, 0))
    yield verdicts


def _ladder_metrics(database: ContestDatabase) -> Iterator[Metric]:
    query = "SELECT total(games), total(bytes), max(published_at) FROM leagues WHERE published IS NOT NULL"
    games, size, latest = database.execute(query).fetchone()
    yield CounterMetricFamily("doubloon_ladder_games", "The games of published ladder leagues.", games)
    yield _gauge("ladder_bytes", "The size of the ladder's replays and logs.", size)
    published = datetime.fromisoformat(latest).timestamp() if latest else 0
    yield _gauge("ladder_published_timestamp_seconds", "When the last league was published.", published)
    faults = CounterMetricFamily("doubloon_ladder_faults", "The faults on the ladder.", labels=["kind"])
    counts = dict(database.execute("SELECT key, sum(value) FROM versions, json_each(faults) GROUP BY key"))
    for kind in FaultKind:
        faults.add_metric([kind], counts.get(kind, 0))
    yield faults


class MetricsMiddleware:
    """Times each request. It is labelled with its route's pattern, since visitors can invent any path."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._requests = app, metrics.requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.monotonic(), 500

        async def send_and_note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note_status)
        finally:
            route = getattr(scope.get("route"), "path", "none")
            self._requests.labels(route, status).observe(time.monotonic() - started)
