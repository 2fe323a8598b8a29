from random import Random

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.ratings import HeadToHead, Pairings, fit, rate_file, read_results

CLEAN = "a,b,score_a\nAnn,Bo,1\nBo,Cy,0.5\nCy,Ann,0\nBo,Ann,1\n"
SEAT_HEADER = "game,deal,seat,bot,score,place,contested,disqualified,fault,fault_move,fault_message\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "results.csv").write_bytes(text.encode(encoding))
        return tmp_path / "results.csv"

    return save


def by_name(path):
    names, _, ratings = rate_file(path)
    return dict(zip(names, ratings, strict=True))


def test_each_row_is_a_game(saved):
    names, pairings = read_results(saved(CLEAN))
    assert names == ["Ann", "Bo", "Cy"]
    assert pairings.head_to_head(0, 1) == HeadToHead(1, 2)
    assert pairings.head_to_head(2, 1) == HeadToHead(0.5, 1)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("0.5", '"0,5"'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("a,b,score_a", "A,B,Score A").replace("Cy,Ann", "CY,ann"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("Cy,Ann", "Cy,\uff21nn"),
        CLEAN.replace("Cy,Ann", "a,b,score_a\nCy,Ann"),
        'Club night, "week 3\n\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_rates_like_a_clean_one(saved, text, encoding):
    assert by_name(saved(text, encoding)) == by_name(saved(CLEAN))


def test_the_order_of_the_rows_changes_neither_ratings_nor_intervals(saved):
    rows = ["Ann,Bo,1\n"] * 600 + ["Ann,Bo,0\n"] * 400
    in_order = by_name(saved("a,b,score_a\n" + "".join(rows)))
    Random(1).shuffle(rows)
    assert by_name(saved("a,b,score_a\n" + "".join(rows))) == in_order
    # Half the textbook margin of the log-odds: 1.96 * sqrt(1/600 + 1/400) * 173.7 / 2.
    assert in_order["Ann"].high - in_order["Ann"].elo == pytest.approx(11, rel=0.15)


def test_a_list_of_seats_rates_like_the_games_that_it_lists(saved):
    random, expected, text = Random(1), Pairings(3), SEAT_HEADER
    for game in range(60):
        places, contested = random.sample(range(1, 5), 4), [random.random() < 0.5 for _ in range(4)]
        expected.add_games([game // 4], [[0, 1, 2, -1]], [places], [contested])
        for seat, name in enumerate(["'=sum", "''tis", '"<b>, é"', "cheat"]):
            flags = f"{str(contested[seat]).upper()},{int(seat == 3)}"
            text += f'{game + 1},{game // 4 + 1},{seat},{name},-10,{places[seat]},{flags},,,"a\nb"\n'
    assert by_name(saved(text, "utf-8-sig")) == dict(
        zip(["=sum", "'tis", "<b>, é"], fit(expected), strict=True)
    )


@pytest.mark.parametrize(("column", "is_open"), [("deal", True), ("block", False)])
def test_a_block_is_a_deal_or_else_a_game(saved, column, is_open):
    rows = [f"{game},{bot},{(game + bot) % 2},7\n" for bot in (0, 1) for game in range(8)]
    assert (by_name(saved(f"game,bot,place,{column}\n" + "".join(rows)))["0"].low is None) == is_open


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no header"),
        ("a,b,score_a\n", "no results"),
        ("Title\na,b,score\nAnn,Bo,1\n", "line 2: There is no column named score_a"),
        ("a,b,score_a,b\n", "line 1: There are two columns named b"),
        (CLEAN + "\nAnn,Bo,won\n", "line 7: score_a must be a number, not 'won'"),
        (CLEAN + "Ann,Bo,nan\n", "line 6: score_a must be a number"),
        (CLEAN + "Ann,Bo,3\n", "line 6: score_a must be 1"),
        (CLEAN + "Ann,Bo,0,5\n", "line 6: There are more cells"),
        (CLEAN + "Ann,Bo\n", "line 6: The score_a column is empty"),
        (CLEAN + "Ann,ann,1\n", "line 6: 'Ann' plays itself"),
        (CLEAN + '"Ann,Bo,1\n' + "Ann,Bo,1\n" * 20_000, "line 6: .*closing quote"),
        (CLEAN + "Di,Ed,1\n", "not connected to the rest by any results: 'Di', 'Ed'"),
        ("a,b,score_a\n" + "".join(f"x,{bot},1\n" for bot in range(1000)), "line 1001: .*at most 1,000 bots"),
        ("game,bot,place\n1,Ann,1\n1,Bo,2\n2,Ann,1\n", "line 4: This is the only row of its game"),
        ("game,bot,place\n1,Ann,1\n1,Bo,2\n1,Ann,1\n", "line 4: This row does not fit game '1'"),
        ("game,bot,place,contested\n1,Ann,1,maybe\n", "line 2: contested must be 1 or 0"),
    ],
    ids=lambda text: text[-40:],
)
def test_a_bad_file_is_refused_with_the_line_and_the_cause(saved, text, message):
    with pytest.raises(BadInput, match=message):
        rate_file(saved(text))
