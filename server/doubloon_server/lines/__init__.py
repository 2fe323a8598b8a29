"""The line protocol, with which a bot plays over its standard input and output."""
