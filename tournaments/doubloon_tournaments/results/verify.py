"""Verifies stored results by deriving every deal, move, score and rating again from the secret."""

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
    """The outcome of verifying a results database."""

    games: int
    """How many games were checked and found to be correct."""
    finished: bool
    difference: str | None
    """A description of the first difference, or None if everything is correct."""
    commitments: list[Commitment]
    amendments: list[Amendment]


def verify(store: Store, observer: RunObserver) -> Verification:
    """Checks the stored results, and stops at the first difference."""
    with store.reading():
        verifier = _Verifier(store, observer)
        try:
            difference = next(verifier.differences(), None)
        except UnknownRulesVersion as error:
            difference = f"{verifier.checking} cannot be checked. {error}"
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError) as error:
            # The file is untrusted, and SQLite lets a column hold any type.
            difference = f"{verifier.checking} holds something that Doubloon never stores ({error})."
        commitments = [Commitment.of(stage) for stage in store.stages()]
        return Verification(verifier.games, store.finished, difference, commitments, store.amendments())


class _Verifier:
    """Each check yields differences. Only the first is read, so a check may rely on earlier ones."""

    def __init__(self, store: Store, observer: RunObserver) -> None:
        self._store, self._observer = store, observer
        self._bots = store.bots()
        self.games = 0
        self.checking = "The schedule"
        """What is being checked, for the message if its data cannot be read."""

    def differences(self) -> Iterator[str]:
        """Yields a sentence for each way in which the stored results are wrong."""
        store, stages = self._store, self._store.stages()
        setup = store.competition.setup
        max_moves = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        self._observer.notify(RunStarted(0, store.games.count(), max_moves))
        first_game = first_deal = 1
        for stage in stages:
            if (stage.first_game, stage.first_deal) != (first_game, first_deal):
                yield f"Stage {stage.id} does not begin at game {first_game} and deal {first_deal}."
            yield from self._check_secret(stage)
            if stage.schedule is None and (stage.finished_at or len(stages) > 1):
                yield f"Stage {stage.id} has no schedule."
            if stage.schedule is not None:
                yield from self._check_schedule(stage)
                yield from self._check_games(stage)
                first_game, first_deal = stage.games.stop, stage.deal(stage.games[-1]) + 1
        if (game := store.games.first_inconsistent(range(1, first_game))) is not None:
            yield f"Game {game} is stored, but is incomplete or is not in the schedule."
        yield from self._check_ratings()

    def _check_secret(self, stage: Stage) -> Iterator[str]:
        if commitment_to(stage.secret) != stage.commitment:
            yield f"The secret of stage {stage.id} does not have the committed hash."
        if stage.seed is not None and stage.secret != secret_from_seed(stage.seed):
            yield f"The secret of stage {stage.id} does not come from its seed, {stage.seed}."

    def _check_schedule(self, stage: Stage) -> Iterator[str]:
        schedule = stage.schedule
        assert schedule is not None
        if not {bot for table in schedule.tables for bot in table} <= set(range(len(self._bots))):
            yield f"The schedule of stage {stage.id} seats a bot that is not stored."
        if self._store.competition.kind != "league":
            return
        if stage.cut_short:
            yield f"Stage {stage.id} is marked as cut short, which a league never is."
        schedule_balance = balance(schedule, normalized_owners(bot.owner for bot in self._bots))
        games, settings = schedule_balance.games, self._store.competition.settings
        entered = [bot for bot in self._bots if bot.stage == stage.id and not bot.failure]
        max_games = max(games.values())
        for bot in entered:
            if (count := games.get(bot.id, 0)) < max_games:
                yield f"The schedule gives {bot.name} {count} games, and another bot {max_games}."
        for bot in (self._bots[number] for number in games):
            if bot.failure or not 1 <= bot.stage <= stage.id:
                yield f"{bot.name} plays in stage {stage.id}, but is listed as failed or as not yet entered."
        if max_games < settings["games_per_bot"]:
            yield f"The schedule of stage {stage.id} is shorter than the league's games_per_bot."
        if schedule.seat_rule != "rotations" or schedule.games % schedule.seats:
            yield f"The schedule of stage {stage.id} does not give every bot each seat equally often."
        if schedule.duplicate != settings.get("duplicate", True):
            yield f"The schedule of stage {stage.id} does not follow the league's setting of duplicate."
        if stage.id != 1:
            yield from self._check_late_entry(stage, entered)
        elif not schedule_balance.fewest_meetings:
            yield "The schedule leaves two bots that never meet."

    def _check_late_entry(self, stage: Stage, entered: list[StoredBot]) -> Iterator[str]:
        added = {amendment.bot for amendment in self._store.amendments() if amendment.action == "add"}
        if len(entered) != 1 or entered[0].name not in added:
            yield f"The late entry of stage {stage.id} has no amendment."
        first = self._store.stages()[0].schedule
        assert first is not None
        if len(stage.games) != first.games_per_bot:
            yield f"{entered[0].name} has {len(stage.games)} games, and the others had {first.games_per_bot}."

    def _check_games(self, stage: Stage) -> Iterator[str]:
        secret = self._store.deal_secret(stage)
        must_be_complete = stage.finished_at is not None and not stage.cut_short
        next_id = stage.first_game
        for game in self._store.games.read(stage.games):
            if must_be_complete and game.id != next_id:
                break
            self.checking = f"Game {game.id}"
            record = self._store.games.record(game.id)
            deal = Deal(deal_key(secret, stage.deal(game.id)))
            for difference in self._check_game(stage, game, record, deal):
                yield f"Game {game.id}: {difference}."
            self.games += 1
            next_id = game.id + 1
            self._observer.notify(GameVerified(len(record.moves)))
        if must_be_complete and next_id != stage.games.stop:
            yield f"Game {next_id} is in the schedule, but is not stored."

    def _check_game(self, stage: Stage, game: StoredGame, record: Record, deal: Deal) -> Iterator[str]:
        seated = [seat.bot for seat in game.seats]
        expected = [self._bots[bot].name for bot in stage.seating(game.id)]
        if seated != expected:
            yield f"it seats {', '.join(seated)}, where the schedule seats {', '.join(expected)}"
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
            yield from _check_moves(record, deal)
        except InvalidRecord as error:
            yield str(error)

    def _check_ratings(self) -> Iterator[str]:
        """Refits the ratings. This comes last, when every result that they depend on has been replayed."""
        if not self._store.finished or self._store.competition.kind != "league":
            return
        published = {bot.name: bot.published_elo for bot in self._bots}
        for row in compute_standings(self._store).rows:
            stored = published[row.bot]
            if (stored is None) != (row.elo is None) or abs((stored or 0) - (row.elo or 0)) > ELO_TOLERANCE:
                yield f"{row.bot} was published with an Elo of {stored}, but the games give {row.elo}."


def _check_moves(record: Record, deal: Deal) -> Iterator[str]:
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
    for seat, (stored, correct) in enumerate(zip(record.results, replayed.results, strict=True)):
        for name in (field.name for field in fields(correct)):
            found, expected = getattr(stored, name), getattr(correct, name)
            if found != expected:
                yield f"seat {seat} has the {name} {found}, but the moves give {expected}"
