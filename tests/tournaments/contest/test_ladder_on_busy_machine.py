"""The ladder benches a version for its own forfeits, and not for the machine's."""

import pytest

from doubloon_tournaments.contest import ladder
from doubloon_tournaments.store import Store
from tests.tournaments.contest.contests import accepted_without_check, invited, play_next


@pytest.mark.slow
@pytest.mark.usefixtures("house")
@pytest.mark.parametrize(("blame", "benched"), [("machine", False), ("unsure", True)])
def test_timeouts_in_every_game_bench_a_version_unless_they_were_the_machines(
    contest, database, pool, monkeypatch, blame, benched
):
    publish = ladder._publish

    def publish_with_timeouts(database, league, store: Store, size):
        query = "UPDATE seats SET fault_kind = 'timeout', fault_move = 1, fault_blame = ?"
        store.connection.execute(query, (blame,))
        publish(database, league, store, size)

    monkeypatch.setattr(ladder, "_publish", publish_with_timeouts)
    accepted_without_check(contest, database, invited(contest, database, "ada"))
    play_next(contest, database, pool)
    assert database.execute("SELECT count(benched) FROM versions").fetchone()[0] == benched
