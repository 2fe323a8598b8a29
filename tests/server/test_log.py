"""What a bot prints never affects play, and is kept within bounds."""

import re
import tracemalloc

from doubloon_server.log import HEAD_BYTES, MAX_SHOWN_BYTES, TAIL_BYTES, BotLog, LogEntry
from tests.commands import write_bot
from tests.server.sittings import play_sitting, program


def test_printing_and_logging_are_marked_with_their_game_and_move(tmp_path):
    top = "import logging; logging.basicConfig(level='INFO', format='%(message)s'); print('loading')"
    bot = write_bot(tmp_path / "bot.py", top=top, bid="logging.info('bid')", play="print('play')")
    outcome = play_sitting(program(bot), 20)
    assert outcome.log(None) == "loading\n"
    for game in range(1, 21):
        assert outcome.log(game) == "bid\n" + 2 * "play\n" + "bid\n" + 5 * "play\n"
    positions = {(entry.game, entry.move) for entry in outcome.report.bots[0].log if entry.game}
    assert len(positions) == 20 * 9


def test_of_200_mb_with_no_newline_the_head_and_the_tail_are_kept(tmp_path):
    flood = """
        if view.round == 1:
            print("first", end="")
            for _ in range(200):
                sys.stdout.write("x" * 2**20)
            print("last", end="")
    """
    outcome = play_sitting(program(write_bot(tmp_path / "bot.py", bid=flood)))
    assert not outcome.fault_events
    assert re.fullmatch(r"firstx+\[referee\] \d+ bytes of output are left out here.\nx+last", outcome.log())
    assert len(outcome.log()) < HEAD_BYTES + TAIL_BYTES + 2**17
    assert outcome.log(1).endswith("last")


def test_a_bot_may_write_bytes_that_are_no_text_and_close_its_output(tmp_path):
    lines = r"""
        if view.round == 1:
            print("\udc80")
            os.write(1, b"\xff\xfe\x00\x1e999:1\n\x1e")
            os.close(1)
            os.close(2)
    """
    outcome = play_sitting(program(write_bot(tmp_path / "bot.py", bid=lines)))
    assert not outcome.fault_events
    assert outcome.log() == "\\udc80\n\\xff\\xfe\x00\x1e"


def test_a_flood_takes_little_memory_and_is_shown_only_up_to_a_point():
    shown, last = 0, None

    def show(entry):
        nonlocal shown, last
        shown, last = shown + len(entry.text), entry

    log = BotLog([1], show)
    tracemalloc.start()
    try:
        for _ in range(1000):
            log.write(bytes(2**16))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4 * (HEAD_BYTES + TAIL_BYTES)
    assert MAX_SHOWN_BYTES <= shown < MAX_SHOWN_BYTES + 2**17
    assert "too much output" in last.text


def test_a_referee_note_leaves_the_bots_output_under_its_own_game():
    log = BotLog([7, 8])
    log.write(b"\x1e2:5\nbefore\n")
    log.note("a fault", 1, 3)
    log.write(b"after\n")
    assert log.entries() == [
        LogEntry(8, 5, "before\n"),
        LogEntry(7, 3, "[referee] a fault\n"),
        LogEntry(8, 5, "after\n"),
    ]
    assert log.tail() == "before\nafter"
    log.new_process()
    assert log.tail() == ""
    log.write(b"\n  File bot.py\nSyntaxError\n")
    assert log.tail() == "  File bot.py\nSyntaxError"


def test_a_referee_note_does_not_split_a_line_that_is_still_arriving():
    log = BotLog([7, 8])
    log.write(b"\x1e1:3\ngreen-14")
    log.note("a fault", 1, 3)
    log.write(b" purple-8\nmore\n\x1e2:5\nnever ended")
    log.note("a crash", 2, 5)
    log.new_process()
    log.write(b"loading")
    log.note("too slow")
    assert log.entries() == [
        LogEntry(7, 3, "green-14 purple-8\n"),
        LogEntry(7, 3, "[referee] a fault\n"),
        LogEntry(7, 3, "more\n"),
        LogEntry(8, 5, "never ended"),
        LogEntry(8, 5, "[referee] a crash\n"),
        LogEntry(None, None, "loading"),
        LogEntry(None, None, "[referee] too slow\n"),
    ]


def test_markers_and_characters_survive_being_split_anywhere():
    shown = []
    log = BotLog([7], shown.append)
    for byte in "\x1e1:4\né☠".encode():
        log.write(bytes([byte]))
    assert shown == [LogEntry(7, 4, "é"), LogEntry(7, 4, "☠")]


def test_what_a_bot_wrote_to_a_file_that_it_never_closed_is_there(tmp_path):
    bot = write_bot(
        tmp_path / "bot.py",
        top=f"notes = open({str(tmp_path / 'notes')!r}, 'w')",
        bid="print(view.round, file=notes); print(view.cards_dealt, file=self.diary)",
        more=f"diary = open({str(tmp_path / 'diary')!r}, 'w')",
    )
    play_sitting(program(bot))
    assert [(tmp_path / name).read_text() for name in ("notes", "diary")] == ["1\n2\n", "2\n5\n"]


def test_a_bot_with_no_open_file_exits_without_collecting_garbage(tmp_path):
    top = "import atexit, gc; atexit.register(lambda: print(gc.get_freeze_count() > 0))"
    assert play_sitting(program(write_bot(tmp_path / "bot.py", top=top))).log() == "True\n"
