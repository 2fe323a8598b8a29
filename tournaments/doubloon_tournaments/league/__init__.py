"""Internal. A round-robin: its file, and how it is started, resumed and amended."""
