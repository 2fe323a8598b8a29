"""Internal. The referee as a standing server, with tables for bots that run elsewhere."""
