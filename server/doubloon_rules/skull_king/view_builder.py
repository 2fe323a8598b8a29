"""`make_view` for Skull King, which builds a view from a described position for a bot's unit tests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import TypeVar

from doubloon.skull_king import Card, Phase, Play, Rules, View
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.skull_king.deck import BENDT, PIRATE_FOR, TIGRESS, cards_dealt, hand_count, in_order
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.sampling import CardSampler
from doubloon_rules.skull_king.scoring import WAGERS
from doubloon_rules.skull_king.tricks import judge_trick, order_of_play, suit_to_follow, winning_play
from doubloon_rules.view_checks import check_seat, one_per_seat

Cards = str | Iterable[Card | str]
Trick = tuple[Play, ...]
T = TypeVar("T", bound=int)


def make_view(
    hand: Cards,
    *,
    trick: Cards = (),
    past_tricks: Iterable[Cards] = (),
    bids: Sequence[int] | None = None,
    seat: int = 0,
    seats: int = 4,
    scores: Sequence[int] | None = None,
    round: int | None = None,
    rules: Rules | Mapping[str, object] | None = None,
    phase: Phase | str | None = None,
    cannonballs: Sequence[bool] | None = None,
    wagers: Sequence[int] | None = None,
    drawn: Cards = (),
    discarded: Cards = (),
) -> View:
    """Returns the view of `seat` at its turn in the described position, for use in a bot's tests.

        make_view("green-2 pirate")  # Seat 0 is to bid.
        make_view("green-2 pirate", trick="green-14")  # Seat 3 has led, and seat 0 is to play.

    Cards are given as a list of cards or names, or as one string of names. List each trick in order of play:
    who played each card is worked out from whose turn it is. `bids`, `scores`, `cannonballs` and `wagers`
    have one entry for each seat. `drawn` and `discarded` are this seat's cards from Bendt's ability.

    By default the phase is bidding, or playing if bids or tricks are given. Every bid then defaults to 1, and
    the round is the first that deals this many cards. Raises ValueError if the position is impossible.
    """
    rules = Game._checked_rules(seats, rules)
    check_seat(seat, seats)
    held = _parse_held(hand, "hand")
    drawn, discarded = _parse_held(drawn, "drawn"), _parse_held(discarded, "discarded")
    tricks = _parse_tricks(past_tricks, trick, hand_count(seats))
    phase = _parse_phase(phase, rules, begun=bids is not None or any(tricks))
    if not held and phase is not Phase.ADJUST_BID:
        raise BadInput("The hand is empty. Give its cards, as in make_view('green-2 pirate').")
    size = len(held) + len(tricks) - 1 - len(drawn) + len(discarded)
    round = _find_round(round, rules, seats, size)
    (*past, current), leader = _assign_seats(tricks, seats, seat, round, phase)
    pirate = PIRATE_FOR.get(phase)
    if pirate and (current or not past or winning_play(past[-1]) != (seat, pirate)):
        raise BadInput(f"For {phase}, end past_tricks with one that {pirate} takes, and give no trick.")
    takers = [play.seat for play in map(winning_play, past) if play]
    chosen = rules.cannonball and phase not in (Phase.BID, Phase.CANNONBALL)
    draft = View(
        seat=seat,
        seats=seats,
        turn=seat,
        rules=rules,
        round=round,
        phase=phase,
        scores=_per_seat("scores", scores, seats, 0),
        cards_dealt=size,
        hand=in_order(held),
        legal_moves=(),
        leader=leader,
        bids=_per_seat("bids", bids, seats, 1, range(size + 1)) if phase is not Phase.BID else (),
        cannonballs=_per_seat("cannonballs", cannonballs, seats, False, (False, True)) if chosen else (),
        wagers=() if wagers is None else _per_seat("wagers", wagers, seats, 0, WAGERS),
        tricks_taken=tuple(map(takers.count, range(seats))),
        trick=current,
        past_tricks=tuple(past),
        drawn=in_order(drawn),
        discarded=discarded,
        undealt_seen=(),
    )
    if cannonballs is not None and not chosen:
        raise BadInput("Drop cannonballs: they are shown only under the rule cannonball, after all choose.")
    _check_own_cards(draft)
    # A sampled game fills in the legal moves and the cards that Juanita showed.
    return Game.sample(draft, Random(0)).view(seat)


def _parse_cards(cards: Cards, argument: str) -> tuple[Card, ...]:
    names = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    try:
        return tuple(Card(str(name)) for name in ([names] if isinstance(names, Card) else names))
    except (TypeError, ValueError) as error:
        raise BadInput(f"In {argument}: {error}") from None


def _parse_held(names: Cards, argument: str) -> tuple[Card, ...]:
    """Parses cards that have not been played, among which the Tigress must be undeclared."""
    cards = _parse_cards(names, argument)
    if any(card is not card.undeclared for card in cards):
        raise BadInput(f"In {argument} the Tigress is not yet declared: write 'tigress'.")
    return cards


def _parse_tricks(past_tricks: Iterable[Cards], trick: Cards, hands: int) -> list[tuple[Card, ...]]:
    """Returns the past tricks, followed by the trick in progress."""
    if isinstance(past_tricks, str):
        raise BadInput("past_tricks is a list of tricks: put square brackets round it.")
    past = [_parse_cards(cards, "past_tricks") for cards in past_tricks]
    current = _parse_cards(trick, "trick")
    for cards in past:
        if len(cards) != hands:
            raise BadInput(f"At this table a past trick has {hands} cards, not {len(cards)}.")
    if len(current) >= hands:
        raise BadInput(f"At this table the trick in progress has at most {hands - 1} cards. Is seats right?")
    if any(TIGRESS in cards for cards in (*past, current)):
        raise BadInput("In a trick the Tigress is declared: write 'tigress:pirate' or 'tigress:escape'.")
    return [*past, current]


def _parse_phase(name: Phase | str | None, rules: Rules, *, begun: bool) -> Phase:
    if name is None:
        return Phase.PLAY if begun else Phase.BID
    decisions = [phase.value for phase in Phase if phase is not Phase.OVER]
    if name not in decisions:
        raise unknown_choice("phase", name, decisions)
    phase = Phase(name)
    if phase is Phase.BID and begun:
        raise BadInput("While bids are sealed, a view has no bids or tricks. Drop them, or drop the phase.")
    if phase is Phase.CANNONBALL and not rules.cannonball:
        raise BadInput("This phase needs rules={'scoring': 'rascal', 'cannonball': True}.")
    if phase in PIRATE_FOR and not rules.pirate_abilities:
        raise BadInput("This phase needs rules={'pirate_abilities': True}.")
    return phase


def _find_round(given: int | None, rules: Rules, seats: int, size: int) -> int:
    fitting = [n for n in range(1, len(rules.rounds) + 1) if cards_dealt(rules, seats, n) == size]
    if not fitting or given not in (None, *fitting):
        which = "no round deals" if given is None else f"round {given!r} does not deal"
        raise BadInput(f"The hand and the past tricks add up to {size} cards, and {which} that many.")
    return given or fitting[0]


def _assign_seats(
    tricks: list[tuple[Card, ...]], seats: int, seat: int, round: int, phase: Phase
) -> tuple[list[Trick], int]:
    """Gives each played card a seat, such that `seat` is to move. Returns the tricks and the last leader."""
    first_leader = (round - 1) % seats
    if phase in (Phase.BID, Phase.CANNONBALL):
        if any(tricks):
            raise BadInput("Cannonballs are chosen before the first card is played. Drop the tricks.")
        return [()], first_leader
    for step in range(seats):
        leader, seated = (first_leader + step) % seats, []
        for cards in tricks:
            order = order_of_play(seats, leader, first_leader)
            seated.append(tuple(map(Play, order, cards)))
            if len(cards) == len(order):
                leader = order[judge_trick(cards).next_leader]
        if order[len(tricks[-1])] == seat:
            return seated, leader
    raise BadInput(
        f"It cannot be seat {seat}'s turn. With two seats, Graybeard plays second, unless he took the "
        "previous trick and so leads. After his lead, seat 0 plays in odd rounds, and seat 1 in even rounds."
    )


def _per_seat(
    argument: str, given: Sequence[T] | None, seats: int, default: T, allowed: Sequence[T] = ()
) -> tuple[T, ...]:
    if given is None:
        return (default,) * seats
    for value in one_per_seat(argument, given, seats):
        if not isinstance(value, int) or (allowed and value not in allowed):
            wanted = f"one of {', '.join(map(str, allowed))}" if allowed else "a whole number"
            raise BadInput(f"Here each of {argument} must be {wanted}, not {value!r}.")
    return tuple(given)


def _check_own_cards(view: View) -> None:
    """Raises BadInput if the seat's own cards contradict its play or Bendt's draw.

    The sampler does not check these, because a view from the referee is always right about them.
    """
    acting = view.past_tricks[: view.cards_dealt - 1]
    bendt_tricks = [i for i, trick in enumerate(acting) if winning_play(trick) == (view.seat, BENDT)]
    draws = CardSampler(view).draws if bendt_tricks else 0
    discards = range(draws) if view.phase is Phase.DISCARD else [draws]
    if len(view.drawn) != draws or len(view.discarded) not in discards:
        raise BadInput(
            f"Here Bendt draws {draws} cards for this seat. Give as many in drawn, and in discarded those "
            "that it has put out of play since."
        )
    since_draw = (*view.past_tricks, view.trick)[bendt_tricks[0] + 1 if draws else 0 :]
    had = [*view.hand, *view.discarded]
    for trick in since_draw:
        for position, (seat, card) in enumerate(trick):
            suit = suit_to_follow(play.card for play in trick[:position])
            if seat == view.seat:
                had.append(card.undeclared)
                if suit and card.suit not in (None, suit) and suit in [held.suit for held in view.hand]:
                    raise BadInput(f"Seat {seat} played {card} when {suit} was led, yet holds {suit}.")
    if any(view.drawn.count(card) > had.count(card) for card in view.drawn):
        raise BadInput("Each card in drawn must be in the hand, in discarded, or played since.")
