"""Internal. Turns a learning platform's download into bots, and grades them. See docs/guides/teachers.md."""
