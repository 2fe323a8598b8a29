"""The ways in which a contest says no. The server gives each its own status."""

from doubloon_common.errors import BadInput


class Unauthorized(BadInput):
    """No token, or one that is nobody's."""


class Forbidden(BadInput):
    """Too late, or disqualified."""


class NotFound(BadInput):
    """There is no such thing, or it is somebody else's."""


class Gone(BadInput):
    """It made room on the disk."""


class TooLarge(BadInput):
    pass


class TooSlow(BadInput):
    pass


class TooManyRequests(BadInput):
    pass
