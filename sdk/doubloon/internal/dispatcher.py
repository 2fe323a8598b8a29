"""Turns the referee's requests into method calls on a bot, with one instance of its class for each game."""

from collections.abc import Mapping
from copy import deepcopy
from random import Random
from typing import Any

from doubloon.internal.bot import BaseBot
from doubloon.internal.events import Result
from doubloon.internal.view import ViewDraft
from doubloon.v1 import referee_pb2 as pb


def observes(bot_class: type[BaseBot]) -> bool:
    """Returns whether the class overrides `observe`, and so needs to be sent events."""
    return not bot_class.observe.__module__.startswith("doubloon.")


class Dispatcher:
    """Keeps a bot instance for each open game of a stream, and passes each request to the right one."""

    def __init__(self, bot_class: type[BaseBot], welcome: pb.Welcome, params: Mapping[str, Any]) -> None:
        self._bot_class = bot_class
        self._wire = bot_class._wire
        self._seats = welcome.seats
        self._rules = self._wire.read_rules(getattr(welcome, self._wire.field))
        self._params = dict(params)
        self._observes = observes(bot_class)
        self._bots: dict[int, BaseBot] = {}

    def answer(self, request: pb.Request) -> dict[str, Any]:
        """Asks the bot for its move, and returns the fields of the Answer message that hold it.

        The dict is empty if the request was the end of a game. Any exception from the bot propagates.
        """
        wire = self._wire
        if request.HasField("result"):
            self._end_game(request)
            return {}
        bot = self._bots.get(request.game_id)
        if bot is None:
            bot = self._start_game(request)
        if self._observes:
            self._deliver_events(bot, request)
        draft = ViewDraft()
        draft._request, draft._message = request, getattr(request, wire.field)
        draft.seats, draft.rules = self._seats, self._rules
        view = draft.finish(wire.lazy_view)
        return {wire.field: wire.write_move(view, bot._decide(view))}

    def _start_game(self, request: pb.Request) -> BaseBot:
        """Creates the game's bot, setting `random` and `params` first so that `__init__` can use them."""
        bot = object.__new__(self._bot_class)
        vars(bot).update(random=Random(request.seed), params=deepcopy(self._params))
        self._bot_class.__init__(bot)
        self._bots[request.game_id] = bot
        return bot

    def _end_game(self, request: pb.Request) -> None:
        bot = self._bots.pop(request.game_id, None)
        if bot is not None:
            self._deliver_events(bot, request)
            result = request.result
            bot.game_over(Result(result.seat, tuple(result.scores), tuple(result.places)))

    def _deliver_events(self, bot: BaseBot, request: pb.Request) -> None:
        for message in request.events:
            event = self._wire.read_event(message)
            if event is not None:
                bot.observe(event)
