"""Views that version 0.1 pickled refer to this function by this module's name."""

from doubloon.internal.view import assemble as assemble
