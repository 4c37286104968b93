"""The harness's side of a worker process."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self

import psutil
import pyarrow as pa

from poc.engines.cluster import Cluster
from poc.engines.engine import Place, Work
from poc.errors import PocError, without_secrets
from poc.runners.contender import Contender

DEFAULT_TIMEOUT_S = 600.0
START_TIMEOUT_S = 300.0
# Run as a script: dbt inspects the stack in every call, and the frames of `-m` make that slow.
HOST = Path(__file__).with_name("host.py")
LOG_CHARACTERS = 200_000
NO_GOLD = "the refresh ended well and left no gold table or view"
# dbt takes options from these, and they may point at the user's production.
FOREIGN_SETTINGS = ("DBT_ENGINE_", "DBT_STATE", "DBT_DEFER", "DBT_FULL_REFRESH", "SPARK_")


class ContenderFailedError(Exception):
    """The refresh raised, died or timed out."""


@dataclass(frozen=True)
class Refreshed:
    seconds: float
    said: str | None


@dataclass(frozen=True)
class Statement:
    may_read_silver: bool
    wrote: bool = False  # something durable


@dataclass(frozen=True)
class Watched:
    refreshed: Refreshed
    statements: tuple[Statement, ...]
    copies: tuple[Path, ...]  # the state folder after each durable write


class Worker:
    """Serves one state folder. The process starts when needed, and again after a kill."""

    def __init__(
        self,
        state: Path,
        scratch: Path,
        timeout_s: float = DEFAULT_TIMEOUT_S,
        cluster: Cluster | None = None,
    ) -> None:
        self.state = state
        self._cluster = cluster
        self.log = scratch / "worker.log"
        self._scratch = scratch
        self._timeout_s = timeout_s
        self._process: subprocess.Popen[bytes] | None = None
        for folder in (state, scratch):
            folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        return self.start().pid

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            self._host, theirs = Pipe()
            inherited = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN_SETTINGS)}
            ours = {"TMPDIR": str(self._scratch), "DO_NOT_TRACK": "1", "LC_ALL": "C.UTF-8"}
            with theirs, self.log.open("ab") as log:
                # -B writes no bytecode into the user's folders; -P keeps ours off the path.
                self._process = subprocess.Popen(
                    [sys.executable, "-BPu", HOST, str(theirs.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    cwd=self._scratch,
                    env=inherited | ours | {"TZ": "UTC"},
                    pass_fds=[theirs.fileno()],
                    process_group=0,
                )
        return self._process

    def kill(self) -> None:
        """SIGKILL for the whole tree, the JVM included. The state folder stays."""
        if process := self._process:
            tree = []
            with suppress(psutil.NoSuchProcess):
                tree = psutil.Process(process.pid).children(recursive=True)
            self._signal(signal.SIGKILL)
            for child in tree:  # some, like Spark's Python daemon, leave the group
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            process.communicate()
            while any(_still_runs(child) for child in tree):
                time.sleep(0.005)
            self._host.close()
            self._process = None

    def pause(self) -> None:
        """Keeps an idle JVM's compiler and collector off the cores while another is measured."""
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def attach(
        self,
        contender: Contender,
        silver: Path,
        time_zone: str,
        settings: dict[str, str] | None = None,
    ) -> None:
        place = Place(silver, self.state, self._scratch, time_zone, self._cluster, settings or {})
        self._call("attach", contender, place, timeout_s=START_TIMEOUT_S)

    def release(self) -> None:
        """Call it before the state folder or silver is replaced, and `attach` after."""
        if self._process:
            self._call("release", timeout_s=START_TIMEOUT_S)

    def forget(self) -> None:
        """Releases the state folder and empties it."""
        self.release()
        shutil.rmtree(self.state)
        self.state.mkdir()

    def refresh(self) -> Refreshed:
        refreshed: Refreshed = self._call("refresh")
        return refreshed

    def save(self) -> None:
        self._call("save")

    def work(self) -> Work:
        work: Work = self._call("work")
        return work

    def state_tables(self) -> int:
        return int(self._call("state_tables"))

    def drive(self, cluster: Cluster) -> Cluster:
        """Makes this worker the driver on a master, and returns how to reach it."""
        served: Cluster = self._call("drive", cluster, self._scratch, timeout_s=START_TIMEOUT_S)
        return served

    def on_spark(self, silver: Path, function: Callable[..., object], *arguments: object) -> Any:
        """Calls `function(spark, *arguments)` in the worker, with or without a contender there."""
        place = Place(silver, self.state, self._scratch, "UTC")
        return self._call("on_spark", place, function, arguments)

    def call[T](self, function: Callable[..., T], *arguments: object) -> T:
        result: T = self._call("call", function, arguments)
        return result

    def kill_when(
        self, ready: Callable[[], bool], function: Callable[..., object], *arguments: object
    ) -> None:
        """Begins a call, and kills the process as soon as `ready`, or when the call ends."""
        self.start()
        self._host.send(("call", (function, arguments)))
        deadline = time.monotonic() + self._timeout_s
        while not (ready() or self._host.poll(0.01) or time.monotonic() > deadline):
            pass
        self.kill()

    def log_tail(self) -> str:
        text = self.log.read_text("utf-8", "replace") if self.log.exists() else ""
        return without_secrets(text[-LOG_CHARACTERS:])

    def gold(self) -> pa.Table | None:
        gold: pa.Table | None = self._call("gold")
        return gold

    def drop_gold(self) -> None:
        self._call("drop_gold")

    def watch(self, copies: Path | None = None) -> Watched:
        watched: Watched = self._call("watch", copies)
        return watched

    def interrupt(
        self, statement: int, meanwhile: Callable[[], object], patience_s: float | None = None
    ) -> list[str]:
        errors: list[str] = self._call("interrupt", statement, patience_s, on_pause=meanwhile)
        return errors

    def kill_during_refresh(self, after_s: float) -> None:
        self._host.send(("watch", (None,)))
        self._host.poll(after_s)
        self.kill()

    def _signal(self, number: int) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def _call(
        self,
        method: str,
        *arguments: object,
        timeout_s: float | None = None,
        on_pause: Callable[[], object] = lambda: None,
    ) -> Any:
        self.start()
        message: object = (method, arguments)
        while True:
            status, value = self._exchange(message, timeout_s or self._timeout_s)
            match status:
                case "paused":
                    on_pause()
                    message = "go on"
                case "raised":
                    raise ContenderFailedError(without_secrets(value))
                case "refused":
                    raise PocError(value)
                case _:
                    return value

    def _exchange(self, message: object, timeout_s: float) -> tuple[str, Any]:
        process = self.start()
        try:
            self._host.send(message)
            if self._host.poll(timeout_s):
                answer: tuple[str, Any] = self._host.recv()
                return answer
        except EOFError, ConnectionError:
            self.kill()
            raise ContenderFailedError(f"its process died (status {process.returncode})") from None
        self.kill()
        raise ContenderFailedError(f"it gave no answer in {timeout_s:g} s (--timeout)")


def _still_runs(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
