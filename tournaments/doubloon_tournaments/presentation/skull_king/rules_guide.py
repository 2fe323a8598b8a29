"""How a contest's page presents the rules of Skull King."""

from collections import Counter

from doubloon.skull_king import Card, Rules, Suit
from doubloon_common.formatting import format_count, join_names
from doubloon_rules.registry import Setup
from doubloon_rules.skull_king.deck import cards_dealt, deck
from doubloon_tournaments.presentation.rules_guide import RulesGuide


def skull_king_guide(setup: Setup) -> RulesGuide:
    """Returns the guide for a table of this size, with these variants."""
    rules = setup.rules
    assert isinstance(rules, Rules)
    # For each variant: its name, whether it is played, and the words by which the page refers to it.
    variants = (
        ("Rascal scoring", rules.scoring == "rascal", "Rascal scoring"),
        ("the cannonball", rules.cannonball, "(?i)cannonball"),
        ("the Kraken", rules.kraken, "(?i)kraken"),
        ("the White Whale", rules.white_whale, "(?i)whale"),
        ("Loot", rules.loot, "Loot"),
        ("pirate abilities", rules.pirate_abilities, "abilities|Bendt|Juanita"),
        ("Graybeard's ghost", setup.seats == 2, "(?i)two seats|Graybeard"),
    )
    left_out = ["Choosing variants", "The judge", *(words for _, played, words in variants if not played)]
    if rules.scoring == "rascal":
        left_out.append("^Scoring")
    summary = _summary(rules, setup.seats, [name for name, played, _ in variants if played])
    return RulesGuide(summary, _pictured_cards(rules), _is_card, left_out)


def _summary(rules: Rules, seats: int, variants: list[str]) -> str:
    hands = [str(cards_dealt(rules, seats, number + 1)) for number in range(len(rules.rounds))]
    sizes = hands[0] if len(set(hands)) == 1 else join_names(hands)
    length = f"A game has {seats} seats and {format_count(len(hands), 'round')}, with hands of {sizes}."
    return f"{length} It is played {f'with {join_names(variants)}' if variants else 'without variants'}."


def _pictured_cards(rules: Rules) -> list[tuple[str, str]]:
    suits = [(f"{suit}-14", "trump, 1 to 14" if suit is Suit.BLACK else "1 to 14") for suit in Suit]
    special = Counter(card.name for card in deck(rules) if card.suit is None)
    return suits + [(name, format_count(count, "card")) for name, count in special.items()]


def _is_card(name: str) -> bool:
    try:
        return Card(name).name == name
    except ValueError:
        return False
