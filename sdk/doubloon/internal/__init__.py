"""Internal. The parts of the SDK that the rules, the referee and the tournaments use too.

Nothing here is public, so a bot must not import it.
"""
