# SPDX-License-Identifier: MIT
"""Runs a Python test's cases, and prints TAP."""

import sys
import traceback
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

Case = TypeVar("Case", bound=Callable[..., None])


def report(number: int, name: str, passed: bool, details: str = "") -> None:
    if not passed:
        print("".join(f"# {line}\n" for line in details.splitlines()), end="not ")
    print(f"ok {number} {name}", flush=True)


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
