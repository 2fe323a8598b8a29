"""The exit statuses of the commands. docs/reference/commands.md says when each is used."""

FAULTY, BAD_INPUT, MACHINE_FAILED, INTERRUPTED = 1, 2, 3, 130
