"""The referee as a standing server, at which an organizer opens tables for bots that run elsewhere."""
