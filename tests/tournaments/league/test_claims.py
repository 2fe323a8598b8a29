"""What `verify` does about the facts that it cannot derive from the secret."""

import pytest

from doubloon_tournaments import NotVerified, Results
from tests.commands import doubloon
from tests.tournaments.leagues import query

EARLY = "UPDATE stages SET committed_early = 1"
HOUSE = "UPDATE bots SET house = 1 WHERE name = 'cheat'"
MATCH = "UPDATE event SET kind = 'match'"


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ([EARLY, MATCH], "only a league can be"),
        ([EARLY, "UPDATE stages SET committed_at = '2999-01-01T00:00:00+00:00'"], "it started before"),
        ([MATCH], "heuristic is marked as a house bot, which only a league has"),
        ([HOUSE, "UPDATE event SET settings = json_remove(settings, '$.named_bots[3]')"], "as a submission"),
    ],
)
def test_a_claim_that_the_rest_of_the_file_rules_out_is_found(results, statements, message):
    for statement in statements:
        query(results, statement)
    with pytest.raises(NotVerified, match=message):
        Results(results).verify()


def test_a_claim_that_cannot_be_checked_is_listed_as_taken_on_trust(results):
    before = " ".join(doubloon("verify", results, "--json", cwd=results).json["taken_on_trust"])
    assert "take no rank: heuristic." in before
    assert "before the bots were in" not in before
    query(results, EARLY)
    query(results, HOUSE)
    after = doubloon("verify", results, cwd=results).out.partition("taken on trust")[2]
    assert "take no rank: heuristic, cheat." in after
    assert "That the deals were committed before the bots were in" in after
