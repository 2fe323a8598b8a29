import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from doubloon_rules import IllegalMove
from doubloon_rules.pettingzoo import env

TABLES = [("skull-king", 2, {"pirate_abilities": True, "rounds": [1, 6]}), ("skull", 4, None)]


# PettingZoo advises against an observation that is a dict, although its own games with action masks have one.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("table", TABLES)
def test_pettingzoo_s_own_tests_pass(table, capsys):
    api_test(env(*table), num_cycles=100)
    seed_test(lambda: env(*table), num_cycles=20)
    assert "Passed API test" in capsys.readouterr().out


def test_the_winner_of_skull_gets_the_only_positive_reward():
    table, rewards, scores = env("Skull"), {}, {}
    table.reset(seed=1)
    for agent in table.agent_iter():
        observation, rewards[agent], terminated, _, info = table.last()
        scores[agent] = info["score"]
        table.step(None if terminated else np.flatnonzero(observation["action_mask"])[0])
    assert sorted(rewards.values()) == [-1 / 3, -1 / 3, -1 / 3, 1]
    assert scores[max(rewards, key=rewards.get)] == 2


def test_wrong_input_is_explained():
    table = env("skull-king")
    table.reset()
    with pytest.raises(IllegalMove, match=r"The legal ones are \[71, 72\]"):
        table.step(0)
    with pytest.raises(ValueError, match="Did you mean 'skull-king'"):
        env("skullking")


def test_it_has_the_render_mode_that_wrappers_read():
    assert env("skull").render_mode is None
