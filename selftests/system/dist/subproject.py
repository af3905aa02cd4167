#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Builds the project in parent/, with a copy of this one inside it."""

import json
from pathlib import Path

from rig import FIRST_PROGRAM_SAYS, ON_EMU, SOURCE, User, cache_entry, main

PARENT = Path(__file__).parent / "parent"
MORE_TARGETS = """
executable('vector-add', 'il/vector-add.c', dependencies: dependency('libaccel-il'))
static_library('raw', 'raw.c', dependencies: dependency('rvaccel-uapi'))
"""


def configures(user: User) -> None:
    parent = user.home / "parent"
    user.copy(cache_entry("meson"), user.home / "meson")
    user.copy(SOURCE / "examples", parent)
    # Without examples and selftests, which it must not need.
    for part in "lib", "kernel", "meson.build", "meson_options.txt", "qemu-device", "tools", "uapi":
        user.copy(SOURCE / part, parent / "subprojects/rvaccel" / part)
    user.copy(PARENT / "rvaccel.wrap", parent / "subprojects/rvaccel.wrap")
    (parent / "raw.c").write_text("#include <rvaccel_drm.h>\nlong ask = DRM_IOCTL_RVACCEL_QUERY;\n")
    (parent / "meson.build").write_text((PARENT / "meson.build").read_text() + MORE_TARGETS)
    user.give(parent)
    user.run("meson/meson.py setup --buildtype=plain --prefix ~/prefix build parent")


def leaves_the_parent_alone(user: User) -> None:
    tests = json.loads(user.run("meson/meson.py introspect --tests build"))
    assert [test["name"] for test in tests] == ["first-program"], tests
    commands = json.loads((user.home / "build/compile_commands.json").read_text())
    [command] = (each["command"] for each in commands if each["file"].endswith("/host.c"))
    assert "-std=c11" in command, command
    assert not any(word in command for word in ("_GNU_SOURCE", "RVACCEL", "-Wno-")), command


def one_target_brings_what_the_library_runs(user: User) -> None:
    user.run(f"ninja -C build vector-add; {ON_EMU} build/vector-add")


def the_parents_test_passes(user: User) -> None:
    assert FIRST_PROGRAM_SAYS in user.run("meson/meson.py test -C build --verbose")


def the_parent_installs_it(user: User) -> None:
    user.run("meson/meson.py install -C build; rm -r build parent")
    [pkgconfig] = (user.home / "prefix").rglob("pkgconfig")
    user.use_prefix(user.home / "prefix", str(pkgconfig.parent.relative_to(user.home / "prefix")))
    user.build_examples()
    user.run_examples(ON_EMU)


main()
