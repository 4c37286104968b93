"""The one error that the command line prints as a sentence, without a traceback."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches

SECRET = r"(?i:token|secret|passw(?:or)?d|credential|(?:access|api|account|private)[._-]?key)"


class PocError(Exception):
    """Bad usage or input. The message says what happened, where, and what to do."""


def unknown(kind: str, name: str, known: Iterable[str]) -> PocError:
    """The error for a mistyped name, with the nearest known one."""
    choices = list(known)
    if nearest := get_close_matches(name, choices, n=1):
        return PocError(f'unknown {kind} "{name}". Did you mean "{nearest[0]}"?')
    return PocError(f'unknown {kind} "{name}". Choose from: {", ".join(choices)}.')


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def without_secrets(text: str) -> str:
    """For text that goes into a log or a report, and that an engine or a user's code wrote."""
    for name, value in os.environ.items():
        if re.search(SECRET, name) and len(value) >= 8:
            text = text.replace(value, "***")
    text = re.sub(r"(?<=://)[^\s/@:]+:[^\s/@]+@", "***@", text)
    return re.sub(rf"""({SECRET}[\w.-]{{0,80}}["']?(?:=|: )["']?)[^\s;,&"'}}]+""", r"\1***", text)
