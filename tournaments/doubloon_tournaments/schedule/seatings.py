"""The seatings that every table goes through, game after game, and then again from the start.

A seating here lists, for each seat, a position in the table's tuple of bots. Stored schedules
depend on these rules: a new rule needs a new name, and these never change.
"""

from functools import cache

Seating = tuple[int, ...]


@cache
def rotations(seats: int) -> tuple[Seating, ...]:
    """Blocks of `seats` games, each the rotations of one order round the table.

    Position 0 stays put. The others stand on a circle, and are read off it in the zigzag 0, 1, -1, 2,
    -2, ..., which the first order numbers 1, 2, 3, .... Each order is followed by its mirror image,
    and then the circle turns one step. Over the 2 * (seats - 1) orders, everyone has everyone else
    on the left exactly twice.
    """
    others = seats - 1
    zigzag = [(step + 1) // 2 * (1 if step % 2 else -1) % others for step in range(others)]
    orders = []
    for turn in range(others):
        order = [1 + zigzag.index((spot + turn) % others) for spot in zigzag]
        orders += [(0, *order), (0, *reversed(order))]
    return tuple(order[shift:] + order[:shift] for order in orders for shift in range(seats))


@cache
def swaps(seats: int) -> tuple[Seating, ...]:
    """Blocks of two games, in which positions 0 and 1 change seats and the others stay.

    In block b, position 0 starts in seat b mod seats, and position 1 sits 1 + b mod (seats - 1) seats
    further on. The two moduli share no factor, so every pair of seats has its turn. The others fill
    the free seats in order, counting on from position 0.
    """
    seatings = []
    for block in range(seats * (seats - 1)):
        first, gap = block % seats, 1 + block % (seats - 1)
        for one, other in (0, 1), (1, 0):
            order = [one, *range(2, seats)]
            order.insert(gap, other)
            seatings.append(tuple(order[(seat - first) % seats] for seat in range(seats)))
    return tuple(seatings)
