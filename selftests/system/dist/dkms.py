#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The installed DKMS source and udev rule. DKMS works in trees of the user's own."""

import subprocess

from rig import FIRST_PROGRAM_SAYS, VERSION, User, cache_entry, main

LINUX = cache_entry("linux") / "build"
RELEASE = (LINUX / "include/config/kernel.release").read_text().strip()
EXCLUDED = 77


def dkms(user: User, *arguments: str) -> subprocess.CompletedProcess[str]:
    return user.attempt('/usr/sbin/dkms "$@"', *arguments, f"rvaccel/{VERSION}",
                        *(f"--{tree}={user.top / tree}" for tree in
                          ("dkmstree", "sourcetree", "installtree", "kernelsourcedir")))


def dkms_builds_the_module(user: User) -> None:
    # Neither DKMS nor Kbuild can take a space.
    user.copy(user.install_this_build() / "share/rvaccel", user.top / "sourcetree")
    user.copy(LINUX, user.top / "kernelsourcedir")
    user.run('mkdir "$@"', user.top / "dkmstree", user.top / "installtree")
    result = dkms(user, "build", "-k", RELEASE)
    logs = "".join(log.read_text() for log in (user.top / "dkmstree").rglob("make.log"))
    assert result.returncode == 0 and logs and "warning:" not in logs, f"{result}\n{logs}"


def dkms_passes_over_an_old_kernel(user: User) -> None:
    result = dkms(user, "build", "-k", "6.11.10-amd64")
    assert result.returncode == EXCLUDED, result


def that_module_runs_a_program(user: User) -> None:
    [module] = (user.top / "dkmstree/rvaccel" / VERSION / RELEASE).glob("*/module/rvaccel.ko*")
    user.build_examples()
    output = user.run("""accel-vm --root --timeout 1200 -- sh -ec '
                             /sbin/rmmod rvaccel; /sbin/insmod "$0"; ./host kernel.elf' "$1"
                      """, module)
    assert output == FIRST_PROGRAM_SAYS, output


def udev_gives_the_node_to_the_group_render(user: User) -> None:
    # The guest sees none of the machine's own rules, which may do the same.
    output = user.run("""accel-vm --root --timeout 1200 -- sh -ec '
                             mount -t tmpfs none /run
                             mount -t tmpfs none /etc/udev
                             mount -t tmpfs none /lib/udev/rules.d
                             cp "second place/lib/udev/rules.d/"* /lib/udev/rules.d
                             /lib/systemd/systemd-udevd --daemon >&2
                             udevadm trigger --settle --action=add /sys/class/accel/accel0
                             stat -c "%G %a" /dev/accel/accel0
                             udevadm info -q property --property=TAGS /dev/accel/accel0'""")
    assert output == "render 660\nTAGS=:uaccess:\n", output


main()
