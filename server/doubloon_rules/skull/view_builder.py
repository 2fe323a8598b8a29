"""Makes a view from a position written down, for a bot's unit tests."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from doubloon.internal.faults import IllegalMove
from doubloon.skull import Bid, Card, Flip, Move, Pass, PastRound, Phase, Place, View
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.game import replace_at
from doubloon_rules.skull.game import STARTING_CARDS, SUCCESSES_TO_WIN, Game
from doubloon_rules.view_checks import by_seat, check_seat

Cards = str | Iterable[Card | str]


def make_view(
    my_stack: Cards = (),
    *,
    hand: Cards | None = None,
    stack_sizes: Sequence[int] | None = None,
    calls: Iterable[tuple[int, int]] = (),
    flipped: Iterable[int] = (),
    seat: int = 0,
    seats: int = 4,
    scores: Sequence[int] | None = None,
    cards_owned: Sequence[int] | None = None,
    past_rounds: Iterable[PastRound] = (),
) -> View:
    """The view of `seat` when it is to move, as in `make_view("flower", calls=[(3, 1)])`.

    A call is a seat and its bid, with 0 for a pass. `flipped` lists the rivals from whose stacks this seat
    has turned a flower. The rules play the round up to here, which gives the phase and the legal moves.
    Raises BadInput for a position that they cannot reach.
    """
    game = Game(seats, seed=0)
    check_seat(seat, seats)
    stack, past = _cards(my_stack), tuple(past_rounds)
    if not all(isinstance(one, PastRound) and one.calls and one.turned for one in past):
        raise BadInput("Each of past_rounds must be a PastRound, with its calls and its turned cards.")
    won, lost = ([one.challenger for one in past if one.success is success] for success in (True, False))
    left = [len(STARTING_CARDS) - lost.count(other) for other in range(seats)]
    usual = left if hand is None else replace_at(tuple(left), seat, len(stack) + len(hand := _cards(hand)))
    owned = _each("cards_owned", usual if cards_owned is None else cards_owned, left)
    sizes = [min(len(stack), count) for count in owned] if stack_sizes is None else stack_sizes
    mine = _own_cards(stack, hand, owned[seat])
    sizes = _each("stack_sizes", sizes, owned)
    if sizes[seat] != len(stack):
        raise BadInput(f"my_stack has {len(stack)} cards, but stack_sizes gives seat {seat} {sizes[seat]}.")
    if sum(map(bool, owned)) < 2:
        raise BadInput("With one seat left the game is over. Give a rival some cards in cards_owned.")

    scores = [won.count(other) for other in range(seats)] if scores is None else scores
    game.scores = _each("scores", scores, [SUCCESSES_TO_WIN - 1] * seats)
    game.round, game._past_rounds = len(past), past
    # The rivals' cards stay hidden, so flowers will do.
    game._owned = replace_at(tuple((Card.FLOWER,) * count for count in owned), seat, mine)
    stacks = replace_at(tuple((Card.FLOWER,) * size for size in sizes), seat, stack)
    moves = _moves(calls, flipped, seat)
    game = _stacked(game, stacks, moves[0][0] if moves else seat)
    for mover, move in moves:
        _make(game, mover, move)
    if game.turn != seat:
        raise BadInput(f"After these calls it is seat {game.turn}'s turn, not seat {seat}'s. Add its call.")
    view = game.view(seat)
    # This refuses past rounds that contradict each other.
    Game.sample(view, Random(0))
    return view


def _cards(cards: Cards) -> tuple[Card, ...]:
    if not isinstance(cards, Iterable):
        raise BadInput(f"Give cards as names, such as 'flower skull', not as {cards!r}.")
    given = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    names = [str(name).lower() for name in given]
    for name in names:
        if name not in list(Card):
            raise unknown_choice("card", name, map(str, Card))
    return tuple(map(Card, names))


def _each(what: str, given: Sequence[int], most: Sequence[int]) -> tuple[int, ...]:
    for seat, number in enumerate(by_seat(what, given, len(most))):
        if number not in range(most[seat] + 1):
            raise BadInput(f"In {what}, seat {seat} can have 0 to {most[seat]}, not {number!r}.")
    return tuple(given)


def _own_cards(stack: tuple[Card, ...], hand: Cards | None, owned: int) -> tuple[Card, ...]:
    """Unless the hand says otherwise, the seat has lost only flowers."""
    if hand is None:
        skull = [Card.SKULL] * (Card.SKULL not in stack)
        hand = [*skull, *[Card.FLOWER] * owned][: max(owned - len(stack), 0)]
    cards = tuple(sorted((*stack, *_cards(hand))))
    if any(cards.count(card) > STARTING_CARDS.count(card) for card in Card):
        raise BadInput("In hand and my_stack together, a seat has at most three flowers and one skull.")
    if not cards or len(cards) != owned:
        raise BadInput(f"hand and my_stack must hold the {owned} cards that the seat owns, and at least one.")
    return cards


def _moves(calls: Iterable[tuple[int, int]], flipped: Iterable[int], seat: int) -> list[tuple[int, Move]]:
    try:
        moves: list[tuple[int, Move]] = [(caller, Bid(bid) if bid else Pass()) for caller, bid in calls]
        return moves + [(seat, Flip(rival)) for rival in flipped]
    except (TypeError, ValueError):
        raise BadInput(
            "calls reads like [(2, 1), (3, 0)], seats with their bids, and flipped like [1, 3]."
        ) from None


def _stacked(empty: Game, stacks: tuple[tuple[Card, ...], ...], following: int) -> Game:
    """The round, from whichever starter leads to these stacks with the `following` seat to move."""
    for starter in range(empty.seats):
        if not empty._owned[starter]:
            continue
        game = empty.copy()
        game._start_round(starter)
        while (laid := len(game._stacks[game.turn])) < len(stacks[game.turn]):
            game.apply(Place(stacks[game.turn][laid]))
        if game._stacks == stacks and game.turn == following:
            return game
    raise BadInput(
        f"Stacks of {list(map(len, stacks))} cannot leave seat {following!r} to move. Cards go down in turn, "
        "so the seats just before it may have one card more than it has, and the others have as many."
    )


def _make(game: Game, mover: int, move: Move) -> None:
    if game.turn != mover:
        raise BadInput(f"Seat {mover!r} cannot make the move {move!r}: it is seat {game.turn}'s turn.")
    round_number = game.round
    try:
        game.apply(move)
    except IllegalMove as refusal:
        raise BadInput(f"For seat {mover}, {refusal}") from None
    if game.round != round_number or game.phase is Phase.OVER:
        raise BadInput(f"Seat {mover}'s {move!r} ends the round, which leaves no decision to make in it.")
