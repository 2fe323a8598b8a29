import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import find_name


@pytest.mark.parametrize(("typed", "meant"), [("zoe", "Zoë final"), ("nody", "nodey")])
def test_a_name_that_is_begun_or_misspelt_is_offered_whole(typed, meant):
    with pytest.raises(BadInput, match=f"Did you mean '{meant}"):
        find_name(typed, ["nodey", "Zoë final (2)"])
