"""Builds another game of Skull that looks the same to one seat, using only the public events."""

from collections import Counter, defaultdict

from doubloon.skull import Card, CardLost, CardPlaced, CardTurned, Discard, Place, RoundStarted


def redeal(table, turns, viewer, random):
    """Returns shuffles that draw other lost cards, and the move to make at each turn so far."""
    shuffles, stacks, lost = dict(table.record().shuffles), {}, {}
    for seat in set(range(table.setup.seats)) - {viewer}:
        seen = _public_history(seat, table.events)
        while (history := _random_history(*seen, random)) is None:
            pass
        stacks[seat], losses = history
        for number, (owned, card) in losses.items():
            lost[number] = card
            shuffles[number] = bytes(sorted(range(len(owned)), key=lambda index: owned[index] is not card))
    moves = []
    for turn in turns:
        if turn.seat != viewer and isinstance(turn.move, Place):
            moves.append(Place(stacks[turn.seat][turn.round].pop(0)))
        elif turn.seat != viewer and isinstance(turn.move, Discard):
            moves.append(Discard(lost[turn.round]))
        else:
            moves.append(turn.move)
    return shuffles, moves


def _public_history(seat, events):
    heights, turned, losing_rounds = Counter(), defaultdict(list), set()
    for event in events:
        if isinstance(event, RoundStarted):
            number = event.round
        elif isinstance(event, CardPlaced) and event.seat == seat:
            heights[number] += 1
        elif isinstance(event, CardTurned) and event.seat == seat:
            turned[number].insert(0, event.card)
        elif isinstance(event, CardLost) and event.seat == seat:
            losing_rounds.add(number)
    return heights, turned, losing_rounds


def _random_history(heights, turned, losing_rounds, random):
    """Returns random stacks and lost cards, or None if they contradict a card that was turned."""
    owned, stacks, losses = [Card.FLOWER, Card.FLOWER, Card.FLOWER, Card.SKULL], {}, {}
    for number, height in heights.items():
        if Counter(turned[number]) - Counter(owned):
            return None
        unseen = list((Counter(owned) - Counter(turned[number])).elements())
        stacks[number] = random.sample(unseen, height - len(turned[number])) + turned[number]
        if number in losing_rounds:
            losses[number] = owned.copy(), owned.pop(random.randrange(len(owned)))
    return stacks, losses
