#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Plants each kind of fault in a small tree, for tools/check-layers. Usage: layers.py CHECKER"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tap import all_cases, run_cases


def check(files: dict[str, str]) -> str:
    """Compiles a tree in which high may use low, and returns what the checker prints."""
    with tempfile.TemporaryDirectory(dir=".") as name:
        root = Path(name).resolve()
        for folder in "low", "high", "build":
            (root / folder).mkdir()
        for path, text in {"layers.txt": "low:\nhigh: low\n", **files}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        commands = [{"file": f"../{path}", "output": f"{index}.o",
                     "command": f"cc -I.. -c ../{path} -o {index}.o"}
                    for index, path in enumerate(files) if path.endswith(".c")]
        for entry in commands:
            subprocess.run(entry["command"].split(), cwd=root / "build", check=True)
        (root / "build/compile_commands.json").write_text(json.dumps(commands))
        result = subprocess.run([sys.argv[1], "build"], cwd=root, text=True, capture_output=True)
    assert result.returncode == bool(result.stdout) and not result.stderr, result
    return result.stdout


def caller(name: str, callee: str) -> str:
    return f"void {callee}(void); void {name}(void) {{ {callee}(); }}\n"


def circle(size: int) -> dict[str, str]:
    return {f"low/f{i}.c": caller(f"f{i}", f"f{(i + 1) % size}") for i in range(size)}


def going_down_is_allowed() -> None:
    assert not check({"low/a.h": "", "low/a.c": "void a(void) {}",
                      "high/b.c": '#include "low/a.h"\n' + caller("b", "a")})


def an_include_that_goes_up_is_found_in_a_header() -> None:
    assert "low/a.h: includes high/b.h" in check(
        {"low/a.h": '#include "high/b.h"\n', "high/b.h": "", "high/b.c": "#include <low/a.h>\n"})


def a_call_that_goes_up_is_found_without_an_include() -> None:
    assert "low/a.c: calls b in high/b.c" in check(
        {"low/a.c": caller("a", "b"), "high/b.c": "void b(void) {}"})


def a_circle_may_have_eight_files() -> None:
    assert not check(circle(8))
    assert "low: 9 files call each other" in check(circle(9))


def a_suite_may_use_only_common() -> None:
    tree = {f"selftests/{name}/meson.build": "" for name in ("common", "a", "b")}
    assert not check({**tree, "selftests/a/x.h": '#include "../common/meson.build"'})
    assert "another suite" in check({**tree, "selftests/a/x.h": '#include "../b/meson.build"'})


run_cases(all_cases(), lambda case: case())
