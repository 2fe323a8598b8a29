"""The ways in which a contest says no. The server gives each its own status."""

from doubloon_rules.errors import BadInput


class Stranger(BadInput):
    """No token, or one that is nobody's."""


class Barred(BadInput):
    """Too late, or disqualified."""


class Missing(BadInput):
    """There is no such thing, or it is somebody else's."""


class Dropped(BadInput):
    """It made room on the disk."""


class TooLarge(BadInput):
    pass


class TooSlow(BadInput):
    pass


class TooOften(BadInput):
    pass
