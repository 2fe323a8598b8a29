"""Chooses the kind of connection that a bot needs."""

from doubloon_common.stop import StopToken
from doubloon_server.bot_connection import BotConnection
from doubloon_server.grpc_connection import GrpcConnection
from doubloon_server.lines.connection import LineConnection
from doubloon_server.log import BotLog
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting


def new_connection(
    sitting: Sitting, spec: BotSpec, endpoint: Endpoint, log: BotLog, stop: StopToken, observer: RunObserver
) -> BotConnection:
    """Returns a connection for the protocol that the bot speaks. The bot is not started yet."""
    connection_type = LineConnection if spec.speaks_lines else GrpcConnection
    return connection_type(sitting, spec, endpoint, log, stop, observer)
