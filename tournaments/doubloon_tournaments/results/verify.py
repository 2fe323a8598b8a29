"""Rechecks stored results from the secret up: every deal, move, score and rating."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

from doubloon_rules.deals import Deal, deal_key, secret_from_seed
from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_rules.record import Record
from doubloon_rules.registry import UnknownRulesVersion
from doubloon_server.progress import GameVerified, RunObserver, RunStarted
from doubloon_tournaments.config.names import normalized_owners
from doubloon_tournaments.results.standings import Commitment, compute_standings
from doubloon_tournaments.schedule import balance
from doubloon_tournaments.store import Amendment, Stage, Store, StoredBot, StoredGame
from doubloon_tournaments.store.secret import commitment_to

ELO_TOLERANCE = 0.01


@dataclass(frozen=True)
class Verification:
    games: int
    """How many were checked and found right."""
    finished: bool
    difference: str | None
    """The first thing that differs."""
    commitments: list[Commitment]
    amendments: list[Amendment]


def verify(store: Store, observer: RunObserver) -> Verification:
    with store.reading():
        check = _Check(store, observer)
        try:
            difference = next(check.differences(), None)
        except UnknownRulesVersion as error:
            difference = f"{check.at} cannot be checked. {error}"
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError) as error:
            # SQLite lets any column hold anything, and the file may be a stranger's.
            difference = f"{check.at} holds something that Doubloon never stores ({error})."
        commitments = [Commitment.of(stage) for stage in store.stages()]
        return Verification(check.games, store.finished, difference, commitments, store.amendments())


class _Check:
    def __init__(self, store: Store, observer: RunObserver) -> None:
        self._store, self._observer = store, observer
        self._bots = store.bots()
        self.games = 0
        self.at = "The schedule"

    def differences(self) -> Iterator[str]:
        store, stages = self._store, self._store.stages()
        setup = store.competition.setup
        self._observer.notify(
            RunStarted(0, store.games.count(), setup.ruleset.most_moves(setup.seats, setup.rules))
        )
        first_game = first_deal = 1
        for stage in stages:
            if (stage.first_game, stage.first_deal) != (first_game, first_deal):
                yield f"Stage {stage.id} does not begin at game {first_game} and deal {first_deal}."
            yield from self._secret(stage)
            if stage.schedule is None and (stage.finished_at or len(stages) > 1):
                yield f"Stage {stage.id} has no schedule."
            if stage.schedule is not None:
                yield from self._schedule(stage)
                yield from self._stage_games(stage)
                first_game, first_deal = stage.games.stop, stage.deal(stage.games[-1]) + 1
        if (stray := store.games.first_stray(range(1, first_game))) is not None:
            yield f"Game {stray} is stored, but is not a whole game of the schedule."
        yield from self._ratings()

    def _secret(self, stage: Stage) -> Iterator[str]:
        if commitment_to(stage.secret) != stage.commitment:
            yield f"The secret of stage {stage.id} does not have the committed hash."
        if stage.seed is not None and stage.secret != secret_from_seed(stage.seed):
            yield f"The secret of stage {stage.id} does not come from its seed, {stage.seed}."

    def _schedule(self, stage: Stage) -> Iterator[str]:
        schedule = stage.schedule
        assert schedule is not None
        if not {bot for table in schedule.tables for bot in table} <= set(range(len(self._bots))):
            yield f"The schedule of stage {stage.id} seats a bot that is not stored."
        if self._store.competition.kind != "league":
            return
        if stage.cut_short:
            yield f"Stage {stage.id} is marked as cut short, which a league never is."
        even = balance(schedule, normalized_owners(bot.owner for bot in self._bots))
        games, settings = even.games, self._store.competition.settings
        entered = [bot for bot in self._bots if bot.stage == stage.id and not bot.failure]
        most = max(games.values())
        for bot in entered:
            if games.get(bot.id, 0) < most:
                yield f"The schedule gives {bot.name} {games.get(bot.id, 0)} games, and another bot {most}."
        for bot in (self._bots[number] for number in games):
            if bot.failure or not 1 <= bot.stage <= stage.id:
                yield f"{bot.name} plays in stage {stage.id}, but is listed as failed or as not yet entered."
        if most < settings["games_per_bot"]:
            yield f"The schedule of stage {stage.id} is shorter than the league's games_per_bot."
        if schedule.seat_rule != "rotations" or schedule.games % schedule.seats:
            yield f"The schedule of stage {stage.id} does not give every bot each seat equally often."
        if schedule.duplicate != settings.get("duplicate", True):
            yield f"The schedule of stage {stage.id} does not follow the league's setting of duplicate."
        if stage.id == 1:
            if not even.fewest_meetings:
                yield "The schedule leaves two bots that never meet."
        else:
            yield from self._late_entry(stage, entered)

    def _late_entry(self, stage: Stage, entered: list[StoredBot]) -> Iterator[str]:
        added = {amendment.bot for amendment in self._store.amendments() if amendment.action == "add"}
        if len(entered) != 1 or entered[0].name not in added:
            yield f"The late entry of stage {stage.id} has no amendment."
        first = self._store.stages()[0].schedule
        assert first is not None
        if len(stage.games) != first.games_per_bot:
            yield f"{entered[0].name} has {len(stage.games)} games, and the others had {first.games_per_bot}."

    def _stage_games(self, stage: Stage) -> Iterator[str]:
        secret = self._store.deal_secret(stage)
        whole = stage.finished_at is not None and not stage.cut_short
        expected = stage.first_game
        for game in self._store.games.read(stage.games):
            if whole and game.id != expected:
                break
            self.at = f"Game {game.id}"
            record = self._store.games.record(game.id)
            for difference in self._game(stage, game, record, Deal(deal_key(secret, stage.deal(game.id)))):
                yield f"Game {game.id}: {difference}."
            self.games += 1
            expected = game.id + 1
            self._observer.notify(GameVerified(len(record.moves)))
        if whole and expected != stage.games.stop:
            yield f"Game {expected} is in the schedule, but is not stored."

    def _game(self, stage: Stage, game: StoredGame, record: Record, deal: Deal) -> Iterator[str]:
        seated, due = (
            [seat.bot for seat in game.seats],
            [self._bots[bot].name for bot in stage.seating(game.id)],
        )
        if seated != due:
            yield f"it seats {', '.join(seated)}, where the schedule seats {', '.join(due)}"
        if game.deal != stage.deal(game.id):
            yield f"it is stored as deal {game.deal}, where the schedule has deal {stage.deal(game.id)}"
        if record.setup != self._store.competition.setup:
            yield f"it has version {record.setup.rules_version} of the rules, unlike the first game"
        if record.seeds != tuple(map(deal.seat_seed, range(record.setup.seats))):
            yield "its seats' seeds do not come from the secret and the entered bots"
        for number, order in record.shuffles.items():
            if order != deal.shuffle(number, len(order)):
                yield f"the shuffle of round {number} does not come from the secret and the entered bots"
        try:
            yield from _replay(record, deal)
        except InvalidRecord as error:
            yield str(error)

    def _ratings(self) -> Iterator[str]:
        """Every result that the ratings are fitted to has by now been replayed."""
        if not self._store.finished or self._store.competition.kind != "league":
            return
        published = {bot.name: bot.published_elo for bot in self._bots}
        for row in compute_standings(self._store).rows:
            stored = published[row.bot]
            if (stored is None) != (row.elo is None) or abs((stored or 0) - (row.elo or 0)) > ELO_TOLERANCE:
                yield f"{row.bot} was published with an Elo of {stored}, but the games give {row.elo}."


def _replay(record: Record, deal: Deal) -> Iterator[str]:
    playback = Playback(record)
    for step in playback:
        legal = playback.table.game.legal_moves
        if step.by_stand_in and step.move != legal[deal.stand_in(step.number, len(legal))]:
            yield f"move {step.number} is not the one that the stand-in makes"
    if not playback.table.game.over:
        yield f"it is not over after its {len(record.moves)} moves"
    replayed = playback.table.record()
    for seat, fault in record.faults.items():
        if seat not in replayed.faults:
            yield f"seat {seat} cannot have had its fault ({fault.kind}) at move {fault.move}"
    for seat, (stored, right) in enumerate(zip(record.results, replayed.results, strict=True)):
        for name in (field.name for field in fields(right)):
            found, due = getattr(stored, name), getattr(right, name)
            if found != due:
                yield f"seat {seat} has the {name} {found}, but the moves give {due}"
