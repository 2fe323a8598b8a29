"""Internal. Reads a league file, and starts, resumes and amends the round-robin that it describes."""
