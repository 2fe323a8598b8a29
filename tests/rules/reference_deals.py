"""A step-by-step implementation of docs/reference/deals.md that uses none of Doubloon's code."""

from hashlib import shake_256


def shake(prefix, label, length):
    return shake_256(prefix + label.encode("ascii")).digest(length)


def secret(seed):
    return shake(b"", f"doubloon/seed/{seed}", 32)


def key(secret, deal):
    return shake(secret, f"doubloon/deal/{deal}", 32)


def draw(stream, bound):
    byte = stream.pop(0)
    return byte % bound if byte < bound * (256 // bound) else draw(stream, bound)


def shuffle(key, round_number, size):
    stream, order = list(shake(key, f"shuffle/{round_number}", 2000)), list(range(size))
    for i in reversed(range(1, size)):
        j = draw(stream, i + 1)
        order[i], order[j] = order[j], order[i]
    return order


def stand_in(key, move, choices):
    return draw(list(shake(key, f"stand-in/{move}", 2000)), choices)


def seat_seed(key, seat):
    return int(shake(key, f"seat/{seat}", 6).hex(), 16)


def deck(loot=False, kraken=False, white_whale=False, pirate_abilities=False):
    names = ["rosie", "bendt", "rascal", "juanita", "harry"]
    return [
        *(f"{suit}-{number}" for suit in ("green", "yellow", "purple", "black") for number in range(1, 15)),
        *["escape"] * 5,
        *["loot"] * 2 * loot,
        *["mermaid"] * 2,
        *(f"pirate:{name}" if pirate_abilities else "pirate" for name in names),
        "tigress",
        "skull-king",
        *["kraken"] * kraken,
        *["white-whale"] * white_whale,
    ]


def hand(key, round_number, size, seat, **rules):
    cards = deck(**rules)
    order = shuffle(key, round_number, len(cards))
    return [cards[index] for index in sorted(order[seat * size : seat * size + size])]
