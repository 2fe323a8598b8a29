"""Checks what every registered game must provide for `replay`, `human` and the report."""

import json
from collections import Counter

import pytest

from doubloon_rules.playback import Playback
from doubloon_rules.registry import GAMES, Setup
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.report.pages import ASSETS
from tests.rules.tables import played_at_random

every_table = pytest.mark.parametrize(
    "setup",
    [Setup.read(game, *table) for game, ruleset in GAMES.items() for table in ruleset.check_tables().items()],
    ids=lambda setup: f"{setup.game}-{setup.seats}",
)


@every_table
def test_every_event_has_a_description_and_every_legal_move_a_distinct_label(setup):
    table = played_at_random(setup, seed=1, forfeits=[3])
    narrator = PRESENTATIONS[setup.game].narrator(setup.rules, [f"bot{seat}" for seat in range(setup.seats)])
    assert all(narrator.describe_event(event) for event in table.events)
    playback = Playback(table.record())
    for step in playback:
        view = playback.table.game.view(step.seat)
        choices = narrator.choices(view)
        assert narrator.describe_position(view) and narrator.question(view)
        assert tuple(choice.move for choice in choices) == view.legal_moves
        assert len({choice.label for choice in choices}) == len(choices)


@every_table
def test_the_frames_keep_up_with_the_round_and_the_scores(setup):
    record = played_at_random(setup, seed=1, forfeits=[3]).record()
    replay = json.loads(json.dumps(PRESENTATIONS[setup.game].frame_builder(record).build_frames()))
    drawn, after = {}, {}
    for frame in replay["frames"]:
        drawn = after[frame["move"]] = drawn | frame["table"]
    playback = Playback(record)
    for step in playback:
        game, shown = playback.table.game, after[step.number - 1]
        assert (shown["turn"], shown["round"], shown["scores"]) == (step.seat, game.round, list(game.scores))
    assert drawn["scores"] == [result.score for result in record.results]
    assert [len(cells) for cells in replay["sheet"]] == [setup.seats] * playback.table.game.round
    assert ASSETS[f"{setup.game}.js"].is_file()


@every_table
def test_a_seat_has_a_tally_for_each_round_from_which_statistics_are_computed(setup):
    table = played_at_random(setup, seed=1)
    tally = table.record().results[0].tally
    assert [len(row) for row in tally] == [len(setup.ruleset.tally_columns)] * table.game.round
    assert any(
        rate.value is not None
        for rate in PRESENTATIONS[setup.game].statistics(Counter(enumerate(tally, 1))).rates
    )
    assert all(rate.value is None for rate in PRESENTATIONS[setup.game].statistics({}).rates)
