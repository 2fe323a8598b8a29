"""Internal. From what a person calls a bot to a running process: sources, frozen copies and the sandbox."""
