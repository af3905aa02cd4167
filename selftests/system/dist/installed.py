#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""This build, installed and then moved."""

import subprocess
from pathlib import Path

from rig import ON_EMU, SOURCE, VERSION, User, main

TOOLS = ["accel-bench", "accel-cc", "accel-vm", "accelctl"]
prefix = Path()


def has_every_part(user: User) -> None:
    global prefix
    prefix = user.install_this_build()
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == TOOLS
    for part in ["include/accel.h", "include/accel-il.h", "include/rvaccel/rvaccel_drm.h",
                 "lib/libaccel.so.0", "lib/libaccel-il.so.0", "lib/libaccel-emu.so",
                 "lib/libaccel-debug.so", "lib/libaccel-trace.so",
                 "lib/rvaccel/accel-bench-riscv", "lib/udev/rules.d/70-rvaccel.rules",
                 f"share/rvaccel/rvaccel-{VERSION}/dkms.conf", "share/man/man3/libaccel.3",
                 *(f"share/man/man1/{tool}.1" for tool in TOOLS)]:
        assert (prefix / part).is_file(), part


def leaves_src_to_the_unpacked_tarball(user: User) -> None:
    assert not (prefix / "src").exists()


def has_no_link_that_leads_outside(user: User) -> None:
    links = [path for path in prefix.rglob("*") if path.is_symlink()]
    assert links
    for link in links:
        assert link.resolve(strict=True).is_relative_to(prefix.resolve()), link


def tools_answer_help_and_version(user: User) -> None:
    for tool in TOOLS:
        for option, expected in ("--help", f"Usage: {tool}"), ("--version", VERSION):
            result = user.attempt('"$@"', tool, option)
            assert (result.returncode, result.stderr) == (0, "") and expected in result.stdout, result


def tools_complain_on_stderr(user: User) -> None:
    for tool in TOOLS:
        result = user.attempt('"$@"', tool, "--no-such-option")
        assert result.returncode and result.stderr and not result.stdout, result


def each_uapi_header_compiles_alone(user: User) -> None:
    user.run("""flags=$(pkg-config --cflags rvaccel-uapi)
                for header; do
                    echo "#include <$header>" | eval "cc -Wall -Werror -fsyntax-only $flags -xc -"
                done""", *(path.name for path in (prefix / "include/rvaccel").iterdir()))


def kernels_have_the_cxx_library(user: User) -> None:
    user.run('printf "#include <%s>\\n" "$@" >k.cc; accel-cc -c k.cc',
             "accel/cuda.h", "algorithm", "cmath", "string_view", "stdatomic.h")
    refused = user.attempt("echo '#include <thread>' >k.cc; accel-cc -c k.cc")
    assert "<thread> is not available" in refused.stderr, refused


def examples_build_and_run_on_emu(user: User) -> None:
    user.build_examples()
    user.run_examples(ON_EMU)


def a_guest_writes_with_the_users_rights(user: User) -> None:
    """In a directory of a supplementary group, as the user and as the guest's root."""
    uid, group = user.run("id -u; id -G | awk '{ print $NF }'").split()
    user.run('mkdir team; chgrp "$1" team; chmod 2770 team', group)
    for name, option in ("mine", "--cpus=2"), ("roots", "--root"):
        user.run("""accel-vm --timeout 600 "$3" -- \
                        sh -ec 'echo text >team/$1; : >$1; chgrp $2 $1' sh "$1" "$2" """,
                 name, group, option)
        assert user.run('cat "team/$1"; stat -c %u:%g "team/$1" "$1"', name).split() == [
            "text", f"{uid}:{group}", f"{uid}:{group}"]


def bad_prefixes_are_refused(user: User) -> None:
    refusals: list[tuple[list[str], str]] = [
        ([], "needs one argument"), (["a", "b"], "needs one argument"),
        (["a:b"], "cannot take the ':'"), ([str(SOURCE)], "the checkout itself"),
        ([f"{__file__}/below a file"], "cannot create")]
    for arguments, complaint in refusals:
        result = subprocess.run([str(SOURCE / "tools/dev"), "install", *arguments],
                                capture_output=True, text=True)
        assert result.returncode == 1 and complaint in result.stderr, result


main()
