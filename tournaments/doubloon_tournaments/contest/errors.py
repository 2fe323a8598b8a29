"""The errors with which a contest rejects a request. The server maps each to an HTTP status."""

from doubloon_common.errors import BadInput


class Unauthorized(BadInput):
    """The token or session is missing or unknown, or the password is wrong."""


class WrongCode(BadInput):
    """The join code or registration code is wrong."""


class NoTeam(BadInput):
    """The person is signed in, but the request needs a team and they are in none."""


class Forbidden(BadInput):
    """The caller may not do this, as when the deadline has passed or it needs an organizer."""


class NotFound(BadInput):
    """The requested item does not exist, or belongs to another entrant."""


class Gone(BadInput):
    """The requested replays or logs were deleted to free disk space."""


class TooLarge(BadInput):
    """The request's body exceeds its size limit."""


class TooSlow(BadInput):
    """The request's body stalled, or took too long to arrive."""


class TooManyRequests(BadInput):
    """The caller has reached a limit on requests, attempts, uploads or submissions."""

    def __init__(self, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """The seconds until the limit allows another, if that is known."""
