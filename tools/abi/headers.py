# SPDX-License-Identifier: MIT
"""Asks clang what a set of headers declares. Nothing is run, so any target will do."""

import json
import re
import subprocess
from dataclasses import dataclass, field
from typing import Any, Iterator

Node = dict[str, Any]

TARGET_64 = "x86_64-linux-gnu"
# It aligns 64-bit members to 4 bytes, and so shows any layout that leans on alignment.
TARGET_32 = "i386-linux-gnu"
PROBE = "abi_probe_"


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Member:
    offset: int
    size: int
    type: str


@dataclass
class Struct:
    size: int
    members: dict[str, Member]  # those of unnamed types are flattened, as in "range.start"


@dataclass
class Interface:
    values: dict[str, str] = field(default_factory=dict)  # constants, and what typedefs stand for
    structs: dict[str, Struct] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """A struct, a union or a member."""
    path: str
    kind: str  # "struct" or "union" if it has parts, and otherwise its type
    parts: list["Part"]

    def leaves(self) -> Iterator["Part"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()


def run(command: list[str], text: str = "", check: bool = True) -> str:
    try:
        result = subprocess.run(command, input=text, capture_output=True, text=True)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if check and result.returncode:
        raise Failure(f"{command[0]} failed:\n{result.stderr.rstrip()}")
    return result.stdout


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def constant_in(node: Node) -> int | None:
    if node["kind"] == "ConstantExpr":
        return int(node["value"])
    return constant_in(node["inner"][0]) if "inner" in node else None


def format_number(number: int) -> str:
    return str(number) if abs(number) < 256 else hex(number % 2**64)


def read_record(record: Node, path: str) -> Part:
    parts = []
    nested: Node = {}
    for child in record.get("inner", []):
        if child["kind"] == "RecordDecl":
            nested = child
        elif child["kind"] == "FieldDecl":
            name = ".".join(filter(None, [path, child.get("name")]))
            kind = child["type"]["qualType"]
            if child.get("isBitfield"):
                raise Failure(f"the layout of the bit-field '{name}' is the compiler's choice")
            if re.search(r"\((unnamed|anonymous) .*\)$", kind):
                parts.append(read_record(nested, name))
            else:
                parts.append(Part(name, re.sub(r"\(unnamed .*\)", "{}", kind), []))
    return Part(path, record["tagUsed"], parts)


def padding_in(whole: Part, members: dict[str, Member], end: int | None) -> Iterator[str]:
    """Says where the compiler has left room. end is None where a union's other parts may follow."""
    def extent(part: Part) -> tuple[int, int]:
        leaves = [members[leaf.path] for leaf in part.leaves()]
        return min(m.offset for m in leaves), max(m.offset + m.size for m in leaves)

    for part, following in zip(whole.parts, whole.parts[1:]):
        if whole.kind == "struct" and extent(part)[1] != extent(following)[0]:
            yield f"before {next(following.leaves()).path}"
    for part in whole.parts:
        yield from padding_in(part, members, None)
    if end is not None and extent(whole)[1] != end:
        yield "at its end"


class Headers:
    def __init__(self, compiler: list[str], files: list[str], names: str) -> None:
        """Only what has a name that starts with a match of the pattern belongs to the interface."""
        self.compiler = [*compiler, "-x", "c", "-std=gnu11", "-ffreestanding"]
        self.source = "".join(f'#include "{file}"\n' for file in files)
        self.names = re.compile(names, re.IGNORECASE)
        self.tree: Node = json.loads(self.compile("", "-fsyntax-only", "-Xclang", "-ast-dump=json"))
        self.records = {f"{node['tagUsed']} {node['name']}": read_record(node, "")
                        for node in self.declarations("RecordDecl") if children(node, "FieldDecl")}

    def compile(self, code: str, *options: str, target: str = TARGET_64, check: bool = True) -> str:
        return run([*self.compiler, f"--target={target}", *options, "-"], self.source + code, check)

    def declarations(self, kind: str) -> list[Node]:
        return [node for node in children(self.tree, kind) if self.names.match(node.get("name", ""))]

    def evaluate(self, expressions: list[str], target: str) -> dict[str, int]:
        """Leaves out those that are not integer constants, which clang reports and goes past."""
        code = "".join(f"enum : long long {{ {PROBE}{index} = (long long)({expression}) }};\n"
                       for index, expression in enumerate(expressions))
        dump = self.compile(code, "-fsyntax-only", "-w", "-ferror-limit=0", "-Xclang",
                            "-ast-dump=json", "-Xclang", f"-ast-dump-filter={PROBE}",
                            target=target, check=False)
        nodes = json.loads("[" + dump.replace("\n}\n{", "},{") + "]")
        return {expressions[int(node["name"].removeprefix(PROBE))]: value
                for node in nodes if (value := constant_in(node)) is not None}

    def read(self, target: str) -> Interface:
        interface = Interface()
        constants = [node["name"] for enum in children(self.tree, "EnumDecl")
                     for node in children(enum, "EnumConstantDecl") if self.names.match(node["name"])]
        for name, parameters, body in re.findall(r"^#define (\w+)(\S*) (.+)$",
                                                 self.compile("", "-E", "-dM", target=target), re.M):
            if not self.names.match(name) or re.search("[{};]", body):
                continue
            if body.startswith('"'):
                interface.values[name] = body
            elif not parameters:
                constants.append(name)
            elif "," not in parameters:
                # Two points fix an array of registers.
                constants += [f"{name}(0)", f"{name}(1)"]

        sizes = {name: f"sizeof({name})" for name in self.records}
        places = {(name, leaf.path): (
            f"__builtin_offsetof({name}, {leaf.path})",
            "0" if leaf.kind.endswith("[]") else f"sizeof((({name} *)0)->{leaf.path})")
            for name, record in self.records.items() for leaf in record.leaves()}
        numbers = self.evaluate([*constants, *sizes.values(),
                                 *(each for place in places.values() for each in place)], target)

        interface.values |= {name: format_number(numbers[name])
                             for name in constants if name in numbers}
        interface.values |= {node["name"]: node["type"]["qualType"]
                             for node in self.declarations("TypedefDecl")}
        for name, record in self.records.items():
            members = {}
            for leaf in record.leaves():
                offset, size = places[name, leaf.path]
                members[leaf.path] = Member(numbers[offset], numbers[size], leaf.kind)
            interface.structs[name] = Struct(numbers[sizes[name]], members)
        return interface

    def padding(self, interface: Interface) -> Iterator[str]:
        for name, struct in interface.structs.items():
            for place in padding_in(self.records[name], struct.members, struct.size):
                yield f"{name} has implicit padding {place}"
