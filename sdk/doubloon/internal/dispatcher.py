"""Turns the referee's requests into calls on a bot class, one instance for each game."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from random import Random
from typing import Any

from doubloon.internal.bot import BaseBot
from doubloon.internal.events import Result
from doubloon.internal.view import ViewDraft
from doubloon.v1 import referee_pb2 as pb


def observes(bot_class: type[BaseBot]) -> bool:
    """Whether the class has an `observe` of its own, and so a use for events."""
    return not bot_class.observe.__module__.startswith("doubloon.")


class Dispatcher:
    def __init__(self, bot_class: type[BaseBot], welcome: pb.Welcome, params: Mapping[str, Any]) -> None:
        self._bot_class = bot_class
        self._wire = bot_class._wire
        self._seats = welcome.seats
        self._rules = self._wire.read_rules(getattr(welcome, self._wire.field))
        self._params = dict(params)
        self._observes = observes(bot_class)
        self._bots: dict[int, BaseBot] = {}

    def answer(self, request: pb.Request) -> dict[str, Any]:
        """The fields that hold the move in an Answer. Whatever the bot raises passes through."""
        wire = self._wire
        if request.HasField("result"):
            self._end_game(request)
            return {}
        bot = self._bots.get(request.game_id)
        if bot is None:
            bot = self._start_game(request)
        if self._observes:
            self._tell(bot, request)
        draft = ViewDraft()
        draft._request, draft._message = request, getattr(request, wire.field)
        draft.seats, draft.rules = self._seats, self._rules
        view = draft.finish(wire.lazy_view)
        return {wire.field: wire.write_move(view, bot._decide(view))}

    def _start_game(self, request: pb.Request) -> BaseBot:
        bot = object.__new__(self._bot_class)
        vars(bot).update(random=Random(request.seed), params=deepcopy(self._params))
        self._bot_class.__init__(bot)
        self._bots[request.game_id] = bot
        return bot

    def _end_game(self, request: pb.Request) -> None:
        bot = self._bots.pop(request.game_id, None)
        if bot is not None:
            self._tell(bot, request)
            result = request.result
            bot.game_over(Result(result.seat, tuple(result.scores), tuple(result.places)))

    def _tell(self, bot: BaseBot, request: pb.Request) -> None:
        for message in request.events:
            event = self._wire.read_event(message)
            if event is not None:
                bot.observe(event)
