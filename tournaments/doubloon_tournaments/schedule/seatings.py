"""The cycles of seatings that a table repeats, game after game.

A seating lists, for each seat, a position in the table's tuple of bots. Stored schedules depend on these
functions, so their results must never change. A new rule needs a new name.
"""

from functools import cache

Seating = tuple[int, ...]


@cache
def rotations(seats: int) -> tuple[Seating, ...]:
    """Returns the seatings of a match or league, in blocks that each rotate one order round the table.

    A block has `seats` games. To make the orders, position 0 is fixed, and the others are placed on a circle
    and read off it in the zigzag 0, 1, -1, 2, -2, ..., which the first order numbers 1, 2, 3, .... Each order
    is followed by its mirror image, and then the circle turns one step. Over the 2 * (seats - 1) orders, each
    position has every other on its left exactly twice.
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
    """Returns the seatings of a comparison, in blocks of two games in which positions 0 and 1 swap seats.

    In block b, position 0 starts in seat b mod seats, and position 1 sits 1 + b mod (seats - 1) seats further
    on. The two moduli are coprime, so every pair of seats is used. The other positions fill the free seats in
    order, counting on from position 0, and do not move within the block.
    """
    seatings = []
    for block in range(seats * (seats - 1)):
        first, gap = block % seats, 1 + block % (seats - 1)
        for one, other in (0, 1), (1, 0):
            order = [one, *range(2, seats)]
            order.insert(gap, other)
            seatings.append(tuple(order[(seat - first) % seats] for seat in range(seats)))
    return tuple(seatings)
