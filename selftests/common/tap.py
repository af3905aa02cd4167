# SPDX-License-Identifier: MIT
"""Runs a Python test's cases, and prints TAP."""

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

Case = TypeVar("Case", bound=Callable[..., None])


def report(number: int, name: str, passed: bool, details: str = "") -> None:
    if not passed:
        print("".join(f"# {line}\n" for line in details.splitlines()), end="not ")
    print(f"ok {number} {name}", flush=True)


def all_cases(*parameters: str) -> list[Callable[..., None]]:
    """The program's own functions that have just those parameters and return nothing, in order."""
    return [f for f in vars(sys.modules["__main__"]).values()
            if inspect.isfunction(f) and f.__module__ == "__main__"
            and tuple(inspect.signature(f).parameters) == parameters
            and f.__annotations__["return"] in (None, "None")]


def run_cases(cases: Sequence[Case], call: Callable[[Case], None]) -> NoReturn:
    """Passes each case to call, where any exception is a failure, and then exits."""
    failed = False
    print(f"1..{len(cases)}", flush=True)
    for number, case in enumerate(cases, 1):
        try:
            call(case)
            report(number, case.__name__, True)
        except Exception:
            failed = True
            report(number, case.__name__, False, traceback.format_exc())
    sys.exit(failed)
