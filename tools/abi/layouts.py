# SPDX-License-Identifier: MIT
"""The record of constants and struct layouts, and the rules by which they may change."""

import re
from dataclasses import dataclass
from typing import Iterator

from headers import Failure, Interface, Member, Struct

HEADING = "# SPDX-License-Identifier: MIT\n# Written by tools/dev record-abi.\n"
RESERVED = re.compile(r"(.*\.)?(reserved\d*|words)")
SIZE_MEMBER = Member(0, 4, "uint32_t")
IOCTL_SIZE_BITS = 0x3fff << 16


@dataclass(frozen=True)
class Rules:
    may_grow: str  # a pattern for structs, besides those that start with their size
    may_rise: str  # a pattern for constants


def format_record(interface: Interface) -> str:
    lines = [HEADING]
    lines += [f"{name} = {value}" for name, value in sorted(interface.values.items())]
    for name, struct in sorted(interface.structs.items()):
        lines.append(f"\n{name}: {struct.size} bytes")
        lines += [f"\t{path}: {describe(member)}" for path, member in struct.members.items()]
    return "\n".join(lines) + "\n"


def describe(member: Member) -> str:
    return f"{member.size} at {member.offset}, {member.type}"


def parse_record(text: str) -> Interface:
    interface = Interface()
    members: dict[str, Member] = {}
    for line in text.splitlines():
        if match := re.fullmatch(r"(\S+) = (.+)", line):
            interface.values[match[1]] = match[2]
        elif match := re.fullmatch(r"(\w+ \w+): (\d+) bytes", line):
            members = {}
            interface.structs[match[1]] = Struct(int(match[2]), members)
        elif match := re.fullmatch(r"\t(\S+): (\d+) at (\d+), (.+)", line):
            members[match[1]] = Member(int(match[3]), int(match[2]), match[4])
        elif line and not line.startswith("#"):
            raise Failure(f"the record has a line that makes no sense: {line}")
    return interface


def may_become(name: str, old: str, new: str, rules: Rules) -> bool:
    try:
        before, after = int(old, 0), int(new, 0)
    except ValueError:
        return False
    # The DRM core takes an argument of any size, so that one can grow.
    if name.startswith("DRM_IOCTL_"):
        return after > before and not (after ^ before) & ~IOCTL_SIZE_BITS
    return after > before and bool(re.fullmatch(rules.may_rise, name))


def bytes_of(member: Member) -> range:
    return range(member.offset, member.offset + member.size)


def struct_breaks(name: str, old: Struct, new: Struct, rules: Rules) -> Iterator[str]:
    may_grow = (old.members.get("size") == SIZE_MEMBER or
                re.fullmatch(rules.may_grow, name.split()[1]))
    if new.size < old.size or (new.size > old.size and not may_grow):
        yield f"{name} had {old.size} bytes, and has {new.size}"

    for path, before in old.members.items():
        after = new.members.get(path)
        if RESERVED.fullmatch(path):
            continue
        if not after:
            yield f"{name} has lost {path}"
        # A struct within another is checked under its own name.
        elif ((after.offset, after.type) != (before.offset, before.type) or
              (after.size != before.size and not before.type.startswith("struct "))):
            yield f"{name}: {path} was {describe(before)}, and is {describe(after)}"

    padding = set(range(old.size)).difference(*map(bytes_of, old.members.values()))
    for path, member in new.members.items():
        if (path not in old.members and not RESERVED.fullmatch(path) and
                not padding.isdisjoint(bytes_of(member))):
            yield f"{name}: {path} lies in what was padding, which old programs do not zero"


def breaks(old: Interface, new: Interface, rules: Rules) -> Iterator[str]:
    for name, before in old.values.items():
        after = new.values.get(name)
        if after is None:
            yield f"{name} is gone"
        elif after != before and not may_become(name, before, after, rules):
            yield f"{name} was {before}, and is {after}"
    for name, struct in old.structs.items():
        if name in new.structs:
            yield from struct_breaks(name, struct, new.structs[name], rules)
        else:
            yield f"{name} is gone"


def differences(wide: Interface, narrow: Interface) -> Iterator[str]:
    for name, value in wide.values.items():
        if narrow.values.get(name) != value:
            yield f"{name} is not the same for 32-bit programs"
    for name, struct in wide.structs.items():
        if narrow.structs[name] != struct:
            yield f"{name} is not the same for 32-bit programs"
