"""A stored history: an initial load, then rounds of commits."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq

from poc.errors import PocError, counted
from poc.records import Record
from poc.tickets.history import Commit, Tickets
from poc.tickets.profile import Profile
from poc.tickets.schema import INSTANT
from poc.tickets.workload import TimeZone, Workload

DESCRIPTION_FILE = "dataset.json"


class Round(Record):
    commits: tuple[str, ...]  # Parquet files, relative to the folder
    changes: int


class Description(Record):
    format: Literal[1] = 1
    time_zone: TimeZone
    source: Literal["generated", "imported"]
    workload: Workload | None  # None where the rounds are real
    rows: int
    initial: tuple[str, ...]
    rounds: tuple[Round, ...]
    profile: Profile | None = None  # of an import

    @property
    def summary(self) -> str:
        changes = sum(each.changes for each in self.rounds)
        played = f"{counted(changes, 'change')} in {counted(len(self.rounds), 'round')}"
        return f"{counted(self.rows, 'ticket')}, then {played}"


@dataclass(frozen=True)
class Dataset:
    folder: Path
    description: Description

    @classmethod
    def open(cls, folder: Path) -> Dataset:
        description = Description.from_json(folder / DESCRIPTION_FILE)
        for name in [*description.initial, *(*each.commits for each in description.rounds)]:
            if not (folder / name).is_file():
                raise PocError(f"{folder} has lost its file {name}. Make the dataset again.")
        return cls(folder.resolve(), description)

    @property
    def initial(self) -> tuple[Path, ...]:
        return tuple(self.folder / name for name in self.description.initial)

    @property
    def schema(self) -> pa.Schema:
        stored = pq.read_schema(self.initial[0]).remove_metadata()
        return pa.schema(
            field.with_type(INSTANT) if pa.types.is_timestamp(field.type) else field
            for field in stored
        )

    def commits(self, round_number: int) -> Iterator[Commit]:
        for name in self.description.rounds[round_number - 1].commits:
            yield Commit(pq.ParquetFile(self.folder / name).read())

    def require_rounds(self, count: int) -> None:
        if not 0 <= count <= len(self.description.rounds):
            rounds = counted(len(self.description.rounds), "round")
            raise PocError(f"the dataset has {rounds}, not {count}.")

    def tickets(self, after_round: int) -> Tickets:
        self.require_rounds(after_round)
        tickets = Tickets.loaded(self.schema, self.initial)
        for round_number in range(1, after_round + 1):
            for commit in self.commits(round_number):
                tickets = tickets.after(commit)
        return tickets


def write_round(folder: Path, round_number: int, commits: list[pa.Table]) -> Round:
    (folder / "rounds").mkdir(exist_ok=True)
    names = [f"rounds/{round_number:04}-{index:02}.parquet" for index in range(len(commits))]
    for name, rows in zip(names, commits, strict=True):
        pq.write_table(rows, folder / name)
    return Round(commits=tuple(names), changes=sum(len(rows) for rows in commits))
