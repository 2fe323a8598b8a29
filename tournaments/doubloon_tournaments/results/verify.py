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
from doubloon_tournaments.results.claims import contradictions, taken_on_trust
from doubloon_tournaments.results.commitments import Commitment, commitments_of
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.results.verify_replays import replay_differences
from doubloon_tournaments.results.verify_stages import stage_differences
from doubloon_tournaments.schedule import balance
from doubloon_tournaments.store import Amendment, Segment, Store, StoredBot, StoredGame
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
    taken_on_trust: list[str]
    """A sentence for each kind of stored fact that cannot be checked."""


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
        commitments = commitments_of(store)
        return Verification(
            verifier.games, store.finished, difference, commitments, store.amendments(), taken_on_trust(store)
        )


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
        store, segments = self._store, self._store.segments()
        setup = store.competition.setup
        max_moves = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        self._observer.notify(RunStarted(0, store.games.count(), max_moves))
        first_game = first_deal = 1
        for segment in segments:
            if (segment.first_game, segment.first_deal) != (first_game, first_deal):
                yield f"Segment {segment.id} does not begin at game {first_game} and deal {first_deal}."
            yield from self._check_secret(segment)
            if segment.schedule is None and (segment.finished_at or len(segments) > 1):
                yield f"Segment {segment.id} has no schedule."
            if segment.schedule is not None:
                yield from self._check_schedule(segment)
                yield from self._check_games(segment)
                first_game, first_deal = segment.games.stop, segment.deal(segment.games[-1]) + 1
        if (game := store.games.first_inconsistent(range(1, first_game))) is not None:
            yield f"Game {game} is stored, but is incomplete or is not in the schedule."
        yield from self._check_replaced_games(range(1, first_game))
        self.checking = "An amendment"
        yield from replay_differences(store, ELO_TOLERANCE)
        yield from contradictions(store)
        self.checking = "A stage"
        yield from stage_differences(store)
        yield from self._check_ratings()

    def _check_secret(self, segment: Segment) -> Iterator[str]:
        if commitment_to(segment.secret) != segment.commitment:
            yield f"The secret of segment {segment.id} does not have the committed hash."
        if segment.seed is not None and segment.secret != secret_from_seed(segment.seed):
            yield f"The secret of segment {segment.id} does not come from its seed, {segment.seed}."

    def _check_schedule(self, segment: Segment) -> Iterator[str]:
        schedule = segment.schedule
        assert schedule is not None
        if not {bot for table in schedule.tables for bot in table} <= set(range(len(self._bots))):
            yield f"The schedule of segment {segment.id} seats a bot that is not stored."
        if self._store.competition.kind != "league":
            return
        if segment.cut_short:
            yield f"Segment {segment.id} is marked as cut short, which a league never is."
        schedule_balance = balance(schedule, normalized_owners(bot.owner for bot in self._bots))
        games, settings = schedule_balance.games, self._store.competition.settings
        entered = [bot for bot in self._bots if bot.segment == segment.id and not bot.failure]
        max_games = max(games.values())
        for bot in [self._bots[number] for number in games] if segment.cut else entered:
            if (count := games.get(bot.id, 0)) < max_games:
                yield f"The schedule gives {bot.name} {count} games, and another bot {max_games}."
        for bot in (self._bots[number] for number in games):
            if bot.failure or not 1 <= bot.segment <= segment.id:
                yield f"{bot.name} plays in segment {segment.id}, but is listed as failed or not yet entered."
        if segment.cut is None and max_games < settings["games_per_bot"]:
            yield f"The schedule of segment {segment.id} is shorter than the league's games_per_bot."
        if schedule.seat_rule != "rotations" or schedule.games % schedule.seats:
            yield f"The schedule of segment {segment.id} does not give every bot each seat equally often."
        if schedule.duplicate != settings.get("duplicate", True):
            yield f"The schedule of segment {segment.id} does not follow the league's setting of duplicate."
        if segment.id != 1 and segment.cut is None:
            yield from self._check_late_entry(segment, entered)
        elif not schedule_balance.fewest_meetings:
            yield "The schedule leaves two bots that never meet."

    def _check_late_entry(self, segment: Segment, entered: list[StoredBot]) -> Iterator[str]:
        added = {amendment.bot for amendment in self._store.amendments() if amendment.action == "add"}
        if len(entered) != 1 or entered[0].name not in added:
            yield f"The late entry of segment {segment.id} has no amendment."
        first = self._store.segments()[0].schedule
        assert first is not None
        if len(segment.games) != first.games_per_bot:
            name = entered[0].name
            yield f"{name} has {len(segment.games)} games, and the others had {first.games_per_bot}."

    def _check_games(self, segment: Segment) -> Iterator[str]:
        secret = self._store.deal_secret(segment)
        must_be_complete = segment.finished_at is not None and not segment.cut_short
        pending = set(self._store.replays.pending())
        due = (game for game in segment.games if game not in pending)
        for game in self._store.games.read(segment.games):
            if must_be_complete and (next_id := next(due)) != game.id:
                yield f"Game {next_id} is in the schedule, but is not stored."
            self.checking = f"Game {game.id}"
            record = self._store.games.record(game.id)
            deal = Deal(deal_key(secret, segment.deal(game.id)))
            for difference in self._check_game(segment, game, record, deal):
                yield f"Game {game.id}: {difference}."
            self.games += 1
            self._observer.notify(GameVerified(len(record.moves)))
        if must_be_complete and (missing := next(due, None)):
            yield f"Game {missing} is in the schedule, but is not stored."

    def _check_replaced_games(self, scheduled: range) -> Iterator[str]:
        """Checks each replaced result as if it counted."""
        store = self._store
        for amendment in store.replays.amendments():
            results = store.replays.replaced_by(amendment)
            if (stray := results.first_inconsistent(scheduled)) is not None:
                yield f"A replaced result of game {stray} is incomplete or is not in the schedule."
            for segment in store.segments():
                secret = store.deal_secret(segment)
                for game in results.read(segment.games):
                    self.checking = f"A replaced result of game {game.id}"
                    deal = Deal(deal_key(secret, segment.deal(game.id)))
                    for difference in self._check_game(segment, game, results.record(game.id), deal):
                        yield f"{self.checking}: {difference}."

    def _check_game(self, segment: Segment, game: StoredGame, record: Record, deal: Deal) -> Iterator[str]:
        seated = [seat.bot for seat in game.seats]
        expected = [self._bots[bot].name for bot in segment.seating(game.id)]
        if seated != expected:
            yield f"it seats {', '.join(seated)}, where the schedule seats {', '.join(expected)}"
        if game.deal != segment.deal(game.id):
            yield f"it is stored as deal {game.deal}, where the schedule has deal {segment.deal(game.id)}"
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
