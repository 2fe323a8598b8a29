"""Where each game's traits for an audit are registered."""

from doubloon_tournaments.audit import skull, skull_king

GAME_TRAITS = {"skull-king": skull_king.TRAITS, "skull": skull.TRAITS}
