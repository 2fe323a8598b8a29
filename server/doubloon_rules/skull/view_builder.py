"""`make_view` for Skull, which builds a view from a described position for a bot's unit tests."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from doubloon.internal.faults import IllegalMove
from doubloon.skull import Bid, Card, Flip, Move, Pass, PastRound, Phase, Place, View
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.game import replace_at
from doubloon_rules.skull.game import STARTING_CARDS, SUCCESSES_TO_WIN, Game
from doubloon_rules.view_checks import check_seat, one_per_seat

Cards = str | Iterable[Card | str]
SeatMove = tuple[int, Move]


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
    """Returns the view of `seat` at its turn in the described position, for use in a bot's tests.

        make_view("flower", calls=[(3, 1)])  # Seat 0 has placed a flower, and seat 3 has bid 1.
        make_view("skull", seats=2)  # Seat 0 has placed its skull, and nobody has bid.

    `my_stack` (bottom card first) and `hand` are lists of cards or names, or one string of names. Each of
    `calls` is a seat and its bid, with 0 for a pass. `flipped` lists the rivals from whose stacks this seat
    has turned a flower. `stack_sizes`, `scores` and `cards_owned` have one entry for each seat. By default
    every stack is as high as `my_stack`, and the other two follow from `past_rounds`.

    The round is played up to this position, which determines the phase and the legal moves. Raises ValueError
    if the rules cannot reach the position.
    """
    game = Game(seats, seed=0)
    check_seat(seat, seats)
    stack, past = _parse_cards(my_stack), tuple(past_rounds)
    if not all(isinstance(entry, PastRound) and entry.calls and entry.turned for entry in past):
        raise BadInput("Each of past_rounds must be a PastRound, with its calls and its turned cards.")
    won = [entry.challenger for entry in past if entry.success]
    lost = [entry.challenger for entry in past if not entry.success]
    max_owned = [len(STARTING_CARDS) - lost.count(other) for other in range(seats)]
    default_owned = max_owned.copy()
    if hand is not None:
        default_owned[seat] = len(stack) + len(hand := _parse_cards(hand))
    owned = _counts_per_seat("cards_owned", default_owned if cards_owned is None else cards_owned, max_owned)
    sizes = [min(len(stack), count) for count in owned] if stack_sizes is None else stack_sizes
    own_cards = _own_cards(stack, hand, owned[seat])
    sizes = _counts_per_seat("stack_sizes", sizes, owned)
    if sizes[seat] != len(stack):
        raise BadInput(f"my_stack has {len(stack)} cards, but stack_sizes gives seat {seat} {sizes[seat]}.")
    if sum(map(bool, owned)) < 2:
        raise BadInput("With one seat left the game is over. Give a rival some cards in cards_owned.")

    scores = [won.count(other) for other in range(seats)] if scores is None else scores
    game.scores = _counts_per_seat("scores", scores, [SUCCESSES_TO_WIN - 1] * seats)
    game.round, game._past_rounds = len(past), past
    # The view does not show the rivals' cards, so they can all be flowers.
    game._owned = replace_at(tuple((Card.FLOWER,) * count for count in owned), seat, own_cards)
    stacks = replace_at(tuple((Card.FLOWER,) * size for size in sizes), seat, stack)
    moves = _parse_moves(calls, flipped, seat)
    game = _play_stacks(game, stacks, moves[0][0] if moves else seat)
    for mover, move in moves:
        _apply_in_round(game, mover, move)
    if game.turn != seat:
        raise BadInput(f"After these calls it is seat {game.turn}'s turn, not seat {seat}'s. Add its call.")
    view = game.view(seat)
    # Sampling raises BadInput if the past rounds contradict each other.
    Game.sample(view, Random(0))
    return view


def _parse_cards(cards: Cards) -> tuple[Card, ...]:
    if not isinstance(cards, Iterable):
        raise BadInput(f"Give cards as names, such as 'flower skull', not as {cards!r}.")
    given = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    names = [str(name).lower() for name in given]
    for name in names:
        if name not in list(Card):
            raise unknown_choice("card", name, map(str, Card))
    return tuple(map(Card, names))


def _counts_per_seat(name: str, given: Sequence[int], maximums: Sequence[int]) -> tuple[int, ...]:
    for seat, number in enumerate(one_per_seat(name, given, len(maximums))):
        if number not in range(maximums[seat] + 1):
            raise BadInput(f"In {name}, seat {seat} can have 0 to {maximums[seat]}, not {number!r}.")
    return tuple(given)


def _own_cards(stack: tuple[Card, ...], hand: Cards | None, owned: int) -> tuple[Card, ...]:
    """Returns all the cards that the seat owns. Without a `hand`, it assumes that only flowers were lost."""
    if hand is None:
        skull = [Card.SKULL] * (Card.SKULL not in stack)
        hand = [*skull, *[Card.FLOWER] * owned][: max(owned - len(stack), 0)]
    cards = tuple(sorted((*stack, *_parse_cards(hand))))
    if any(cards.count(card) > STARTING_CARDS.count(card) for card in Card):
        raise BadInput("In hand and my_stack together, a seat has at most three flowers and one skull.")
    if not cards or len(cards) != owned:
        raise BadInput(f"hand and my_stack must hold the {owned} cards that the seat owns, and at least one.")
    return cards


def _parse_moves(calls: Iterable[tuple[int, int]], flipped: Iterable[int], seat: int) -> list[SeatMove]:
    try:
        moves: list[SeatMove] = [(caller, Bid(bid) if bid else Pass()) for caller, bid in calls]
        return moves + [(seat, Flip(rival)) for rival in flipped]
    except (TypeError, ValueError):
        raise BadInput("Give calls as seats with their bids, [(2, 1)], and flipped as seats, [3].") from None


def _play_stacks(empty: Game, stacks: tuple[tuple[Card, ...], ...], next_seat: int) -> Game:
    """Returns a game in which these stacks have been placed and `next_seat` is to move.

    It tries each seat as the round's starter.
    """
    for starter in range(empty.seats):
        if not empty._owned[starter]:
            continue
        game = empty.copy()
        game._start_round(starter)
        while (placed := len(game._stacks[game.turn])) < len(stacks[game.turn]):
            game.apply(Place(stacks[game.turn][placed]))
        if game._stacks == stacks and game.turn == next_seat:
            return game
    raise BadInput(
        f"Stacks of {list(map(len, stacks))} cannot leave seat {next_seat!r} to move. Cards go down in turn, "
        "so only the seats just before that seat can have one more card. The rest have as many as it has."
    )


def _apply_in_round(game: Game, mover: int, move: Move) -> None:
    """Makes a move. Raises BadInput if it is out of turn, is illegal or ends the round."""
    if game.turn != mover:
        raise BadInput(f"Seat {mover!r} cannot make the move {move!r}: it is seat {game.turn}'s turn.")
    round_number = game.round
    try:
        game.apply(move)
    except IllegalMove as error:
        raise BadInput(f"For seat {mover}, {error}") from None
    if game.round != round_number or game.phase is Phase.OVER:
        raise BadInput(f"Seat {mover}'s {move!r} ends the round, which leaves no decision to make in it.")
