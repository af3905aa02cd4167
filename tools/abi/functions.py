# SPDX-License-Identifier: MIT
"""The record of a library's functions, which abidw writes and abidiff compares.

abidw reads a stand-in, which has the library's soname, symbols and versions, and the types that its
headers declare. What it makes of the library itself depends on the compiler and its options, and
libabigail 2.2 finds no types there for a function that an earlier file calls.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from headers import Failure, Headers, Node, children, run

HEADING = "  <!-- SPDX-License-Identifier: MIT -->\n"
ABIDIFF_ERROR = 1
# What only the modules of the same release use.
PRIVATE_VERSION = "LIBACCEL_PRIVATE"


def definition(function: Node) -> str:
    parameters = [f"__typeof__({node['type']['qualType']}) p{index}"
                  for index, node in enumerate(children(function, "ParmVarDecl"))]
    if function.get("variadic"):
        parameters.append("...")
    result = function["type"]["qualType"].partition("(")[0]
    return f"{result} {function['name']}({', '.join(parameters) or 'void'}) {{ for (;;); }}\n"


def build_stand_in(headers: Headers, library: Path, output: Path) -> None:
    declared = {node["name"]: node for node in headers.declarations("FunctionDecl")}
    versions: dict[str, list[str]] = {}
    code = ""
    for line in run(["nm", "-D", "--defined-only", str(library)]).splitlines():
        _, kind, symbol = line.split()
        name, _, version = symbol.partition("@@")
        if kind == "A" or version == PRIVATE_VERSION:
            continue
        if name not in declared or not version:
            raise Failure(f"{library.name} exports {name}, "
                          "which is not a versioned function that its headers declare")
        versions.setdefault(version, []).append(name)
        code += definition(declared[name])

    soname = re.search(r"SONAME +(\S+)", run(["objdump", "-p", str(library)]))
    if not soname:
        raise Failure(f"{library.name} has no soname")
    script = output.with_suffix(".map")
    script.write_text("".join(f"{version} {{ {'; '.join(names)}; }};\n"
                              for version, names in versions.items()))
    headers.compile(code, "-g", "-w", "-shared", "-nostdlib", "-fPIC", "-o", str(output),
                    f"-Wl,-soname,{soname[1]}", "-Xlinker", f"--version-script={script}")


def describe(headers: Headers, library: Path) -> str:
    with tempfile.TemporaryDirectory() as directory:
        stand_in = Path(directory, "stand-in.so")
        build_stand_in(headers, library, stand_in)
        text = run(["abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs",
                    "--no-parameter-names", "--type-id-style", "hash", str(stand_in)])
    # abidiff cannot tell a struct's proper growth from a break, so layouts.py judges them all.
    text = re.sub(r"(<class-decl name='\w+')[^>]*( id='\w+')>.*?</class-decl>",
                  r"\1 is-struct='yes' visibility='default' is-declaration-only='yes'\2/>", text,
                  flags=re.DOTALL)
    return text.replace("\n", "\n" + HEADING, 1)


def breaks(record: Path, description: str) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w") as current:
        current.write(description)
        current.flush()
        result = subprocess.run(["abidiff", "--no-default-suppression", "--no-added-syms",
                                 str(record), current.name], capture_output=True, text=True)
    if result.returncode & ABIDIFF_ERROR:
        raise Failure(f"abidiff cannot compare with {record}: {result.stderr.rstrip()}")
    if result.returncode:
        yield f"abidiff reports:\n{result.stdout.rstrip()}"
