"""An import's profile in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from poc.errors import counted
from poc.tickets.profile import Changes, Profile


def print_profile(profile: Profile) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    figures = ([label, *values] for label, values in profile.figures.items())
    console.print(_table(["", *profile.states], figures))
    for remark in profile.remarks:
        console.print(remark, soft_wrap=True)
    if profile.changes:
        _print_changes(console, profile.changes)


def _print_changes(console: Console, changes: Changes) -> None:
    console.print(
        f"\nHistory from {changes.first_day} to {changes.last_day}:"
        f" {counted(changes.count, 'change')}, {counted(changes.commits, 'commit')},"
        f" {counted(changes.rounds, 'round')}.",
        soft_wrap=True,
    )
    if changes.warning:
        console.print(changes.warning, style="yellow", soft_wrap=True)
    for heading, counts in (("Change", changes.kinds), ("Age of corrected ticket", changes.ages)):
        console.print(_table([heading, "Rows"], ([name, f"{n:,}"] for name, n in counts.items())))
    if changes.oldest_days is not None:
        console.print(f"The furthest correction reached back {changes.oldest_days:,} days.")
    missed = (
        [f"{each.days} days", f"{each.rows:,}", f"{each.gross:f}", f"{each.net:f}"]
        for each in changes.missed
    )
    console.print(_table(["Lookback", "Rows missed", "Money missed, gross", "Net"], missed))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    figures = (Column(name, justify="right", overflow="fold") for name in headings[1:])
    table = Table(headings[0], *figures, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    return table
