"""The errors with which a contest rejects a request. The server maps each to an HTTP status."""

from doubloon_common.errors import BadInput


class Unauthorized(BadInput):
    """The token is missing, or belongs to no entrant."""


class Forbidden(BadInput):
    """The deadline has passed, or the entrant is disqualified."""


class NotFound(BadInput):
    """The requested item does not exist, or belongs to another entrant."""


class Gone(BadInput):
    """The requested replays or logs were deleted to free disk space."""


class TooLarge(BadInput):
    """The request's body exceeds its size limit."""


class TooSlow(BadInput):
    """The request's body stalled, or took too long to arrive."""


class TooManyRequests(BadInput):
    """The entrant has reached a limit on uploads or submissions."""
