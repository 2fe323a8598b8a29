"""How a contest's page presents the rules of Skull."""

from doubloon_rules.registry import Setup
from doubloon_tournaments.presentation.rules_guide import RulesGuide

_CARDS = {"flower": "3 for each seat", "skull": "1 for each seat"}


def skull_guide(setup: Setup) -> RulesGuide:
    """Returns the guide. Skull has no variants, so all of its page applies."""
    return RulesGuide(f"A game has {setup.seats} seats.", list(_CARDS.items()), _CARDS.__contains__)
