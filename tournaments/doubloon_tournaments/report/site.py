"""Writes a whole report: a static site in which every address is relative."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.sandbox.protections import PROTECTIONS
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.report.download import DOWNLOAD, write_download
from doubloon_tournaments.report.folder import staged_report_folder
from doubloon_tournaments.report.game_lists import write_game_lists
from doubloon_tournaments.report.pages import ASSETS, Links, environment
from doubloon_tournaments.report.public import public_game, public_standings
from doubloon_tournaments.report.replays import choose_replays, replay_data
from doubloon_tournaments.report.summary import ResultsSummary
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import REPORT, is_served_by_contest

MAX_REPLAYS = 10_000


@dataclass(frozen=True)
class Report:
    """Describes a report that was written. `download` is None while the run is unfinished."""

    index: Path
    games: int
    replays: int
    finished: bool
    download: Path | None


def write_report(store: Store, out: Path | None, replays: int) -> Report:
    """Writes a report with up to `replays` games in the viewer, by default into the results folder."""
    if not 0 <= replays <= MAX_REPLAYS:
        raise BadInput(f"--replays must be from 0 to {MAX_REPLAYS:,}, not {replays:,}.")
    out = out or store.folder / REPORT
    with staged_report_folder(out) as draft, store.reading():
        site = _Site(store, draft, replays, in_contest=is_served_by_contest(out))
        site.write()
    finished = site.standings.finished
    download = out / DOWNLOAD if finished else None
    return Report(out / "index.html", site.standings.games, len(site.replayed), finished, download)


class _Site:
    def __init__(self, store: Store, folder: Path, replays: int, *, in_contest: bool) -> None:
        self._store, self._folder, self._templates = store, folder, environment()
        self._in_contest = in_contest
        self._ids = {bot.name: bot.id for bot in store.bots()}
        self._summary = ResultsSummary(store)
        self.standings = public_standings(store)
        ranking = [self._ids[row.bot] for row in self.standings.rows]
        self.replayed = dict.fromkeys(choose_replays(store, self._summary, ranking, replays))

    def write(self) -> None:
        for folder in "assets", "bots", "games":
            (self._folder / folder).mkdir()
        for name, asset in ASSETS.items():
            (self._folder / "assets" / name).write_bytes(asset.read_bytes())
        self._write_front_page()
        self._write_bots()
        lists = write_game_lists(self._store, self._folder)
        search = {"bots": list(self._ids), "lists": lists, "replayed": list(self.replayed)}
        self._write_page("games.html", search=search, download=DOWNLOAD)
        games = [public_game(self._store.games.get(game)) for game in self.replayed]
        self._write_page("replays.html", games=games)
        for game in self.replayed:
            self._write_page(f"games/{game}.html", "replay.html", replay=replay_data(self._store, game))

    def _write_front_page(self) -> None:
        download = None
        if self.standings.finished:
            write_download(self._store, self._folder / DOWNLOAD)
            download = {"name": DOWNLOAD, "size": (self._folder / DOWNLOAD).stat().st_size}
        history = self._summary.history
        histories = {
            name: points
            for name, bot in self._ids.items()
            if (points := [(one.games, one.elos[bot]) for one in history if one.elos[bot] is not None])
        }
        self._write_page("index.html", download=download, histories=histories, protections=PROTECTIONS)

    def _write_bots(self) -> None:
        statistics = PRESENTATIONS[self._store.competition.setup.game].statistics
        all_rounds: Counter[tuple[int, tuple[int, ...]]] = Counter()
        for summary in self._summary.bots:
            all_rounds.update(summary.rounds)
        overall = statistics(all_rounds)
        for row in self.standings.rows:
            bot = self._ids[row.bot]
            summary = self._summary.bots[bot]
            values = {"summary": summary, "statistics": statistics(summary.rounds), "overall": overall}
            self._write_page(f"bots/{bot}.html", "bot.html", row=row, bot_id=bot, **values)

    def _write_page(self, name: str, template: str | None = None, **values: Any) -> None:
        competition = self._store.competition
        page = self._templates.get_template(template or name).render(
            site=competition.name,
            setup=competition.setup,
            limits=competition.limits,
            standings=self.standings,
            replayed=self.replayed,
            links=self._links("../" * name.count("/")),
            **values,
        )
        (self._folder / name).write_text(page, encoding="utf-8")

    def _links(self, root: str) -> Links:
        pages = {"Standings": "index.html", "Games": "games.html", "Replays": "replays.html"}
        if self._in_contest:
            pages["Contest"] = "../"
        return Links(
            home=f"{root}index.html",
            assets=f"{root}assets/",
            bot=lambda name: f"{root}bots/{self._ids[name]}.html",
            game=lambda game: (
                root + (f"games/{game}.html" if game in self.replayed else f"games.html?game={game}")
            ),
            menu=tuple((label, root + page) for label, page in pages.items()),
        )
