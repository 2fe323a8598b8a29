"""Internal. Tools for one finished game: its game file, its transcript, and rerunning a seat with a bot."""
