#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Installs from a clone and from a tarball, and uses the results once all else is gone."""

import shutil

from rig import BUILD, IN_A_GUEST, ON_EMU, SOURCE, VERSION, User, cache_entry, main, run

UNPACKED = f"rvaccel-{VERSION}"
ORDINARY_LIBDIR = "lib/x86_64-linux-gnu"
# What tools/dev install told the user to run, for each way of installing.
profiles: dict[str, str] = {}


def publish(user: User) -> str:
    """Commits the files as they are now to a repository of their own, and returns its URL."""
    origin = user.top / "origin.git"
    git = ["env", "GIT_CONFIG_GLOBAL=/dev/null", "git", "-C", str(SOURCE), f"--git-dir={origin}"]
    run(*git, "init", "-q", "--bare")
    run(*git, "--work-tree=.", "add", "-A")
    run(*git, "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit",
        "-q", "-m", "Test")
    user.give(origin)
    return origin.as_uri()


def a_clone_installs(user: User) -> None:
    for entry in [*map(cache_entry, ["meson", "qemu-source", "linux", "virtiofsd"]),
                  (BUILD / "qemu-device/qemu").resolve()]:
        user.copy(entry, user.home / ".cache/rvaccel" / entry.name)
    user.give(user.home)
    user.run('git clone -q "$1" clone', publish(user))
    profiles["clone"] = user.run("clone/tools/dev install 'from a clone'")
    assert user.run("git -C clone status --porcelain") == ""


def a_tarball_installs(user: User) -> None:
    user.run('tarball=$(clone/tools/dev dist); tar -xf "$tarball"; rm -rf clone')
    assert not (user.home / UNPACKED / ".git").exists()
    profiles["tarball"] = user.run('cd "$1"; tools/dev install ~/"from a tarball"', UNPACKED)


def plain_meson_installs(user: User) -> None:
    """Without the guest. It takes over the tarball's build directory, to spare the compiling."""
    user.run("""cd "$1"
                meson=(~/.cache/rvaccel/meson-*/meson.py)
                "$meson" setup --reconfigure build --prefix ~/"from meson" --libdir "$2" \
                    -Dpkgconfig.relocatable=false -Dqemu_source= -Dkernel_build=
                "$meson" install -C build""", UNPACKED, ORDINARY_LIBDIR)


def use_alone(user: User, *launchers: str) -> None:
    for directory in "clone", UNPACKED, ".cache":
        shutil.rmtree(user.home / directory, ignore_errors=True)
    user.run('rm -f host kernel.elf filter3d vector-add; test ! -e .cache -a ! -e "$1"', UNPACKED)
    user.build_examples()
    for launcher in launchers:
        user.run_examples(launcher)


def the_clones_prefix_works_alone(user: User) -> None:
    user.profile = profiles["clone"]
    use_alone(user, ON_EMU, IN_A_GUEST)
    shutil.rmtree(user.home / "from a clone")


def the_tarballs_prefix_works_alone(user: User) -> None:
    user.profile = profiles["tarball"]
    use_alone(user, ON_EMU, IN_A_GUEST)
    shutil.rmtree(user.home / "from a tarball")


def plain_mesons_prefix_works_alone(user: User) -> None:
    user.use_prefix(user.home / "from meson", ORDINARY_LIBDIR)
    use_alone(user, ON_EMU)


main()
