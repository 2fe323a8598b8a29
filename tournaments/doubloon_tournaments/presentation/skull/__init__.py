"""How Skull is shown in the terminal, in the replay viewer and in reports."""
