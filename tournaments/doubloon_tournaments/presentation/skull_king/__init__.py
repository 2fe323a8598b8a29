"""How Skull King is shown in the terminal, in the replay viewer and in reports."""
