"""Inside a worker: how long each statement of a refresh takes."""

import re
import time
from collections import defaultdict
from contextlib import ExitStack

from poc.engines.statements import around_statements

OUTSIDE = "(between the statements)"
COMMENTS = re.compile(r"/\*.*?\*/|--[^\n]*", re.DOTALL)
LABEL_LENGTH = 70


class Timeline(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = defaultdict(float)
        self._running = [OUTSIDE]
        self._statement = "(calls without SQL)"
        self._since = time.perf_counter()
        self.enter_context(around_statements(self._begin, self._end))
        self.callback(self._end)

    def _begin(self, sql: str | None) -> None:
        self._charge()
        if sql:  # a call without SQL fetches the rows of the one before
            words = re.sub(r"\d+", "N", COMMENTS.sub("", sql)).lower().split()
            self._statement = " ".join(words)[:LABEL_LENGTH]
        self._running.append(self._statement)

    def _end(self) -> None:
        self._charge()
        self._running.pop()

    def _charge(self) -> None:
        now = time.perf_counter()
        self.seconds[self._running[-1]] += now - self._since
        self._since = now


_open: list[Timeline] = []


def start() -> None:
    _open.append(Timeline())


def stop() -> dict[str, float]:
    with _open.pop() as timeline:
        return timeline.seconds
