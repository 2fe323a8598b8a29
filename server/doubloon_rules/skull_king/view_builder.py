"""Makes a view from a few cards written down, for a bot's unit tests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import TypeVar

from doubloon.skull_king import Card, Phase, Play, Rules, View
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.skull_king.deck import (
    BENDT,
    BENDT_DRAWS,
    HARRY,
    RASCAL,
    ROSIE,
    TIGRESS,
    cards_dealt,
    deck,
    hand_count,
    in_order,
)
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.scoring import WAGERS
from doubloon_rules.skull_king.tricks import judge_trick, order_of_play, suit_to_follow
from doubloon_rules.view_checks import by_seat, check_seat

Cards = str | Iterable[Card | str]
Trick = tuple[Play, ...]
T = TypeVar("T", bound=int)

_PIRATES = {Phase.CHOOSE_LEADER: ROSIE, Phase.DISCARD: BENDT, Phase.WAGER: RASCAL, Phase.ADJUST_BID: HARRY}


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
    """The view of `seat` when it is to move, as in `make_view("green-2 pirate", trick="green-14")`.

    Cards are a list of cards or names, or one string of names. Tricks are in order of play: who played
    what is worked out from whose turn it is. Raises BadInput for a position that the rules rule out.
    """
    rules = Game._checked_rules(seats, rules)
    check_seat(seat, seats)
    held, drawn, discarded = _held(hand, "hand"), _held(drawn, "drawn"), _held(discarded, "discarded")
    tricks = _tricks(past_tricks, trick, hand_count(seats))
    phase = _phase(phase, rules, begun=bids is not None or any(tricks))
    if not held and phase is not Phase.ADJUST_BID:
        raise BadInput("The hand is empty. Give its cards, as in make_view('green-2 pirate').")
    size = len(held) + len(tricks) - 1 - len(drawn) + len(discarded)
    round = _round(round, rules, seats, size)
    (*past, current), leader = _seated(tricks, seats, seat, round, phase)
    if phase in _PIRATES and (current or not past or _taking(past[-1]) != (seat, _PIRATES[phase])):
        raise BadInput(
            f"For {phase}, end past_tricks with one that {_PIRATES[phase]} takes, and give no trick."
        )
    takers = [play.seat for play in map(_taking, past) if play]
    shown = phase is not Phase.BID
    cannons = rules.cannonball and phase not in (Phase.BID, Phase.CANNONBALL)
    draft = View(
        seat=seat,
        seats=seats,
        turn=seat,
        rules=rules,
        round=round,
        phase=phase,
        scores=_each("scores", scores, seats, 0),
        cards_dealt=size,
        hand=in_order(held),
        legal_moves=(),
        leader=leader,
        bids=_each("bids", bids, seats, 1, range(size + 1)) if shown else (),
        cannonballs=_each("cannonballs", cannonballs, seats, False, (False, True)) if cannons else (),
        wagers=() if wagers is None else _each("wagers", wagers, seats, 0, WAGERS),
        tricks_taken=tuple(map(takers.count, range(seats))),
        trick=current,
        past_tricks=tuple(past),
        drawn=in_order(drawn),
        discarded=discarded,
        undealt_seen=(),
    )
    if cannonballs is not None and not cannons:
        raise BadInput(
            "cannonballs are shown only under the rule cannonball, once all have chosen. Drop them."
        )
    _check_own_cards(draft)
    # The rules add the legal moves, and what Juanita showed.
    return Game.sample(draft, Random(0)).view(seat)


def _cards(cards: Cards, what: str) -> tuple[Card, ...]:
    names = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    try:
        return tuple(Card(str(name)) for name in ([names] if isinstance(names, Card) else names))
    except (TypeError, ValueError) as error:
        raise BadInput(f"In {what}: {error}") from None


def _held(names: Cards, what: str) -> tuple[Card, ...]:
    cards = _cards(names, what)
    if any(card is not card.undeclared for card in cards):
        raise BadInput(f"In {what} the Tigress is not yet declared: write 'tigress'.")
    return cards


def _tricks(past_tricks: Iterable[Cards], trick: Cards, hands: int) -> list[tuple[Card, ...]]:
    """The past tricks, and last the one in progress."""
    if isinstance(past_tricks, str):
        raise BadInput("past_tricks is a list of tricks: put square brackets round it.")
    past, current = [_cards(cards, "past_tricks") for cards in past_tricks], _cards(trick, "trick")
    for cards in past:
        if len(cards) != hands:
            raise BadInput(f"At this table a past trick has {hands} cards, not {len(cards)}.")
    if len(current) >= hands:
        raise BadInput(f"At this table the trick in progress has at most {hands - 1} cards. Is seats right?")
    if any(TIGRESS in cards for cards in (*past, current)):
        raise BadInput("In a trick the Tigress is declared: write 'tigress:pirate' or 'tigress:escape'.")
    return [*past, current]


def _phase(name: Phase | str | None, rules: Rules, *, begun: bool) -> Phase:
    if name is None:
        return Phase.PLAY if begun else Phase.BID
    decisions = [phase.value for phase in Phase if phase is not Phase.OVER]
    if name not in decisions:
        raise unknown_choice("phase", name, decisions)
    phase = Phase(name)
    if phase is Phase.BID and begun:
        raise BadInput(
            "While bids are sealed there are no bids and no tricks to see. Drop them, or the phase."
        )
    if phase is Phase.CANNONBALL and not rules.cannonball:
        raise BadInput("This phase needs rules={'scoring': 'rascal', 'cannonball': True}.")
    if phase in _PIRATES and not rules.pirate_abilities:
        raise BadInput("This phase needs rules={'pirate_abilities': True}.")
    return phase


def _round(given: int | None, rules: Rules, seats: int, size: int) -> int:
    fitting = [
        number + 1 for number in range(len(rules.rounds)) if cards_dealt(rules, seats, number + 1) == size
    ]
    if not fitting or given not in (None, *fitting):
        which = "no round deals" if given is None else f"round {given!r} does not deal"
        raise BadInput(f"The hand and the past tricks add up to {size} cards, and {which} that many.")
    return given or fitting[0]


def _seated(
    tricks: list[tuple[Card, ...]], seats: int, seat: int, round: int, phase: Phase
) -> tuple[list[Trick], int]:
    """The tricks with their seats, and the last one's leader, such that `seat` is to move."""
    usual = (round - 1) % seats
    if phase in (Phase.BID, Phase.CANNONBALL):
        if any(tricks):
            raise BadInput("Cannonballs are chosen before the first card is played. Drop the tricks.")
        return [()], usual
    for step in range(seats):
        leader, seated = (usual + step) % seats, []
        for cards in tricks:
            order = order_of_play(seats, leader, usual)
            seated.append(tuple(map(Play, order, cards)))
            if len(cards) == len(order):
                leader = order[judge_trick(cards).next_leader]
        if order[len(tricks[-1])] == seat:
            return seated, leader
    raise BadInput(
        f"It cannot be seat {seat}'s turn. With two seats, Graybeard's card is second in a trick unless he "
        "took the last, and after his lead seat 0 plays in odd rounds and seat 1 in even ones."
    )


def _taking(trick: Trick) -> Play | None:
    winner = judge_trick([play.card for play in trick]).winner
    return None if winner is None else trick[winner]


def _each(
    what: str, given: Sequence[T] | None, seats: int, default: T, allowed: Sequence[T] = ()
) -> tuple[T, ...]:
    if given is None:
        return (default,) * seats
    for value in by_seat(what, given, seats):
        if not isinstance(value, int) or (allowed and value not in allowed):
            wanted = f"one of {', '.join(map(str, allowed))}" if allowed else "a whole number"
            raise BadInput(f"Here each of {what} must be {wanted}, not {value!r}.")
    return tuple(given)


def _check_own_cards(view: View) -> None:
    """What the sampler takes on trust from a referee."""
    undealt = len(deck(view.rules)) - hand_count(view.seats) * view.cards_dealt
    acting = view.past_tricks[: view.cards_dealt - 1]
    bendts = [index for index, trick in enumerate(acting) if _taking(trick) == (view.seat, BENDT)]
    draws = min(BENDT_DRAWS, undealt) if bendts else 0
    discards = range(draws) if view.phase is Phase.DISCARD else [draws]
    if len(view.drawn) != draws or len(view.discarded) not in discards:
        raise BadInput(
            f"Here Bendt draws {draws} cards for this seat. Give as many in drawn, and in discarded those "
            "that it has put out of play since."
        )
    since_draw = (*view.past_tricks, view.trick)[bendts[0] + 1 if draws else 0 :]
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
