#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: planted.py CHECK_ABI --clang CLANG

Plants changes in a small interface, and expects the checker to refuse the breaks and no others.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from tap import report

CHECKER = sys.argv[1:]
CLANG = sys.argv[-1]
PRELUDE = "#include <stdint.h>\ntypedef uint32_t u32;\ntypedef uint64_t u64;\n"
SIZE = "uint32_t size;"
Verdicts = Iterator[tuple[str, bool, str]]


@dataclass(frozen=True)
class Change:
    """In the texts, @ stands for a name of the change's own."""
    name: str
    before: str
    after: str
    complaint: str = ""

    def named(self, text: str) -> str:
        return text.replace("@", f"t_{self.name}")


def struct(name: str, before: str, after: str, complaint: str = "") -> Change:
    """A function takes it too, so that abidiff sees it."""
    text = "struct @ {{ {} }};\nint @_use(struct @ *);"
    return Change(name, text.format(before), text.format(after), complaint)


def macro(name: str, before: str, after: str, complaint: str = "") -> Change:
    return Change(name, "#define " + before, "#define " + after, complaint)


ADDITIONS = [
    Change("new_function", "", "int @(int);"),
    Change("new_struct", "", "struct @ { u32 a; };"),
    Change("new_constant", "", "#define @ 1"),
    Change("new_macro_that_is_no_constant", "", "#define @ unknown(1)\n#define @_list { 1, 2 }"),
    Change("new_enumerator", "enum @ { @_a };\nint @_use(enum @);",
           "enum @ { @_a, @_b };\nint @_use(enum @);"),
    Change("renamed_parameter", "int @(int a);", "int @(int b);"),
    struct("sized_struct_grows", f"{SIZE} u32 a;", f"{SIZE} u32 a; u64 b;"),
    struct("listed_struct_grows", "u64 a;", "u64 a, b;"),
    struct("reserved_member_is_used", "u32 a, reserved[3];", "u32 a, b, reserved[2];"),
    struct("union_gains_a_member", "union { u64 a; };", "union { u64 a; struct { u32 c; } b; };"),
    macro("limit_rises", "@_MAX 4", "@_MAX 8"),
    macro("ioctl_argument_grows", "DRM_IOCTL_@ 0xc0106440", "DRM_IOCTL_@ 0xc0186440"),
]
LAYOUT_BREAKS = [
    struct("fixed_struct_grows", "u64 a;", "u64 a, b;", "@ had 8 bytes, and has 16"),
    struct("sized_struct_shrinks", f"{SIZE} u32 reserved;", SIZE, "@ had 8 bytes, and has 4"),
    struct("member_is_inserted", f"{SIZE} u32 a;", f"{SIZE} u32 b, a;", "@: a was 4 at 4"),
    struct("members_swap_beside_growth", f"{SIZE} u32 a, b;", f"{SIZE} u32 b, a, c;", "@: b was"),
    struct("member_changes_type", "u32 a;", "float a;", "@: a was 4 at 0, u32"),
    struct("member_goes", "u32 a, b;", "u32 a, reserved;", "@ has lost b"),
    struct("nested_member_moves", "union { struct { u32 b, c; } a; };",
           "union { struct { u32 c, b; } a; };", "@: a.b was 4 at 0"),
    struct("padding_is_used", f"{SIZE} u64 a;", f"{SIZE} u32 b; u64 a;", "@: b lies in"),
    struct("tail_padding_is_used", f"{SIZE} u32 a; u64 b; u32 c;", f"{SIZE} u32 a; u64 b; u32 c, d;",
           "@: d lies in"),
    Change("struct_goes", "struct @ { u32 a; };", "", "@ is gone"),
    Change("enumerator_moves", "enum @ { @_a, @_b };", "enum @ { @_a, @_c, @_b };",
           "@_b was 1, and is 2"),
    Change("callback_changes", "typedef int (*@)(int);", "typedef int (*@)(long);", "@ was int"),
    Change("constant_goes", "#define @ 1", "", "@ is gone"),
    macro("flag_moves", "@ (1U << 0)", "@ (1U << 1)", "@ was 1, and is 2"),
    macro("string_changes", '@ "a"', '@ "b"', '@ was "a", and is "b"'),
    macro("limit_falls", "@_MAX 8", "@_MAX 4", "@_MAX was 8, and is 4"),
    macro("register_stride_changes", "@(n) (4 * (n))", "@(n) (8 * (n))", "@(1) was 4, and is 8"),
    macro("ioctl_is_renumbered", "DRM_IOCTL_@ 0xc0106440", "DRM_IOCTL_@ 0xc0106441", "@ was"),
    macro("ioctl_changes_direction", "DRM_IOCTL_@ 0x40106440", "DRM_IOCTL_@ 0xc0106440", "@ was"),
]
FUNCTION_BREAKS = [
    Change("function_goes", "int @(int);", "", "@"),
    Change("parameter_is_added", "int @(int);", "int @(int, int);", "@"),
    Change("result_widens", "u32 @(void);", "u64 @(void);", "@"),
    Change("handle_changes", "struct @_a;\nint @(struct @_a *);", "struct @_b;\nint @(struct @_b *);",
           "@"),
]
UNPORTABLE = [
    struct("hole", "", "u32 a; u64 b;", "@ has implicit padding before b"),
    struct("tail", "", "u64 a; u32 b;", "@ has implicit padding at its end"),
    struct("hole_in_a_union", "", "union { struct { char b; u32 c; } a; u64 words[2]; };",
           "@ has implicit padding before a.c"),
    struct("long_member", "", "long a;", "@ is not the same for 32-bit programs"),
    macro("long_constant", "@ 1", "@ sizeof(long)", "@ is not the same for 32-bit programs"),
]


class Project:
    def __init__(self, changes: list[Change], *options: str) -> None:
        """Starts with the interface as it is before the changes, and records that."""
        self.directory = Path(tempfile.mkdtemp(prefix="a project ", dir=".")).resolve()
        self.changes = changes
        self.options = options
        self.write([])
        status, errors = self.check("--record")
        assert status == 0, errors

    def write(self, made: list[Change], version: str = "T_1", soname: str = "libt.so.0") -> None:
        text = "".join(each.named(each.after if each in made else each.before) + "\n"
                       for each in self.changes)
        (self.directory / "t.h").write_text(PRELUDE + text)
        (self.directory / "t.map").write_text(f"{version} {{ t_*; }};\n")
        names = re.findall(r"^\w+ (t_\w+)\(", text, re.MULTILINE)
        subprocess.run([CLANG, "-shared", "-nostdlib", "-x", "c", "-", "-o", "libt.so",
                        f"-Wl,-soname,{soname},--version-script=t.map"], cwd=self.directory,
                       input="".join(f"void {name}(void) {{}}\n" for name in names), text=True,
                       check=True)

    def check(self, *options: str) -> tuple[int, str]:
        result = subprocess.run(
            [*CHECKER, "--names", "(drm_ioctl_)?t_", "--may-grow", "t_listed_.*", "--may-rise",
             ".*_MAX", "--library", "libt.so", *self.options, *options, "t", "."],
            cwd=self.directory, stderr=subprocess.PIPE, text=True)
        return result.returncode, result.stderr

    def records(self) -> list[str]:
        return [(self.directory / name).read_text() for name in ("t.abi", "t.layout")]

    def refusals(self, made: list[Change]) -> Verdicts:
        self.write(made)
        status, errors = self.check()
        for change in made:
            yield (f"refuses_{change.name}", status == 1 and change.named(change.complaint) in errors,
                   errors)


def additions() -> Verdicts:
    project = Project(ADDITIONS)
    project.write(ADDITIONS)
    status, errors = project.check()
    yield "passes_additions", (status, errors) == (0, ""), errors
    status, errors = project.check("--record")
    yield "records_additions", status == 0, errors
    project.write([])
    status, errors = project.check()
    yield ("holds_to_recorded_additions",
           status == 1 and "t_new_function" in errors and "t_new_constant is gone" in errors, errors)


def breaks() -> Verdicts:
    project = Project(LAYOUT_BREAKS + FUNCTION_BREAKS)
    yield from project.refusals(LAYOUT_BREAKS)
    records = project.records()
    status, errors = project.check("--record")
    yield "does_not_record_a_break", status == 1 and project.records() == records, errors

    # One at a time, since a single status from abidiff decides.
    for change in FUNCTION_BREAKS:
        yield from project.refusals([change])
    project.write([], version="T_2")
    status, errors = project.check()
    yield "refuses_another_symbol_version", status == 1 and "T_1" in errors, errors
    project.write([], soname="libt.so.1")
    status, errors = project.check()
    yield "refuses_another_soname", status == 1 and "libt.so.1" in errors, errors

    project.write([])
    (project.directory / "t.abi").unlink()
    status, errors = project.check()
    yield "fails_without_a_record", status == 1 and "there is no t.abi" in errors, errors


def portability() -> Verdicts:
    yield from Project(UNPORTABLE, "--portable").refusals(UNPORTABLE)


def main() -> int:
    verdicts = [*additions(), *breaks(), *portability()]
    print(f"1..{len(verdicts)}")
    for number, (name, passed, errors) in enumerate(verdicts, 1):
        report(number, name, passed, errors)
    return 0 if all(passed for _, passed, _ in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
