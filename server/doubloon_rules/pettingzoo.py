"""The games as turn-based PettingZoo environments. This module needs the `learn` extra."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any

try:
    from gymnasium.spaces import Box, Dict, Discrete, Space
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}. Install Doubloon with its `learn` extra.", name=error.name) from None

from doubloon_rules.batch import Array, Encoding
from doubloon_rules.record import seat_results
from doubloon_rules.registry import GAMES, Setup, game_named
from doubloon_rules.settings import as_mapping

__all__ = ["env"]


def env(game: str, seats: int | None = None, rules: Any = None) -> Any:
    """Returns an environment with PettingZoo's turn-based (AEC) interface, and an agent for each seat.

    `seats` and `rules` are as for `Game`. Raises ValueError if they cannot be played.
    """
    seats = GAMES[game_named(game)].default_seats() if seats is None else seats
    return OrderEnforcingWrapper(_Environment(Setup.read(game, seats, as_mapping(rules))))


class _Environment(AECEnv):  # type: ignore[misc]
    """One game at a time. The methods are those that AECEnv describes."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._setup, self._encoding, self._random = setup, Encoding(setup.ruleset), Random()
        name = f"{setup.ruleset.wire.field}_v{self._encoding.version}"
        self.metadata = {"name": name, "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = [f"seat_{seat}" for seat in range(setup.seats)]
        self._game = setup.ruleset.game(setup.seats, rules=setup.rules)
        shape, actions = self._encoding.encode(self._game.view(0)).shape, self._encoding.action_count
        int8: Any = "int8"
        self.action_spaces = {agent: Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: Dict(observation=Box(-128, 127, shape, int8), action_mask=Box(0, 1, (actions,), int8))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(int(seed))
        setup, self.agents = self._setup, self.possible_agents.copy()
        self._game = setup.ruleset.game(setup.seats, seed=self._random.getrandbits(63), rules=setup.rules)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self._show_position()

    def observe(self, agent: str) -> dict[str, Array]:
        view, encoding = self._game.view(self.possible_agents.index(agent)), self._encoding
        return {"observation": encoding.encode(view), "action_mask": encoding.legal(view).astype("int8")}

    def step(self, action: int) -> None:
        game = self._game
        if game.over:
            self._was_dead_step(action)
            return
        game.apply(self._encoding.move_of(game.view(game.turn), action))
        self._show_position()
        if not game.legal_moves:
            places = [result.place for result in seat_results(self._setup.ruleset, game, set())]
            for agent, own in zip(self.agents, places, strict=True):
                self.rewards[agent] = sum((own < other) - (own > other) for other in places) / (
                    game.seats - 1
                )
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()

    def _show_position(self) -> None:
        self.agent_selection = self.agents[self._game.turn]
        self.infos = {
            agent: {"score": score} for agent, score in zip(self.agents, self._game.scores, strict=True)
        }
