# SPDX-License-Identifier: MIT
"""A user who is not root, in a new home. Each program's arguments are BUILD_DIR and VERSION."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tap import all_cases, run_cases

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(sys.argv[1])
VERSION = sys.argv[2]
FIRST_PROGRAM_SAYS = "4 cores finished, 100003 values scaled, 0 wrong\n"
SUPPLEMENTARY_GID = 100  # Debian's "users"

Word = str | Path


def run(*command: Word) -> str:
    """As whoever runs the suite."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cache_entry(recipe: str) -> Path:
    setup = SOURCE / "tools/setup"
    return Path(run(setup / "cached", "--path", setup / "recipes" / recipe).removesuffix("\n"))


class User:
    def __init__(self, top: Path) -> None:
        self.top = top  # has no space in its path
        self.home = top / "the home"
        self.home.mkdir()
        self.profile = ""  # what its shell runs first
        self.account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self.give(top)

    def give(self, path: Path) -> None:
        if self.account:
            run("chown", "-R", f"{self.account.pw_uid}:{self.account.pw_gid}", path)

    def copy(self, source: Path, destination: Path) -> Path:
        """The user may be unable to read the checkout and the cache."""
        destination.parent.mkdir(parents=True, exist_ok=True)
        run("cp", "-aT", source, destination)
        self.give(destination.parent)
        return destination

    def attempt(self, script: str, *arguments: Word) -> subprocess.CompletedProcess[str]:
        """Runs a script in the home, with nothing of the suite's environment."""
        become = (["setpriv", f"--reuid={self.account.pw_uid}", f"--regid={self.account.pw_gid}",
                   f"--groups={SUPPLEMENTARY_GID}"] if self.account else [])
        return subprocess.run(
            [*become, "bash", "-ec", f"{self.profile}\n{script}", "bash", *arguments],
            env={"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}, cwd=self.home,
            stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def run(self, script: str, *arguments: Word) -> str:
        result = self.attempt(script, *arguments)
        assert result.returncode == 0, (
            f"{result.stdout}{result.stderr}{script} {arguments}: status {result.returncode}")
        return result.stdout

    def use_prefix(self, prefix: Path, libdir: str = "lib") -> None:
        place = f"~/'{prefix.relative_to(self.home)}'"
        self.profile = f"export PATH={place}/bin:$PATH PKG_CONFIG_PATH={place}/{libdir}/pkgconfig"

    def install_this_build(self) -> Path:
        """Installs it in one place and moves it to another, which the user then uses."""
        run(cache_entry("meson") / "meson.py", "install", "-C", BUILD, "--no-rebuild", "--destdir",
            self.top / "first place")
        prefix = (self.top / "first place").rename(self.home / "second place")
        self.give(prefix)
        self.use_prefix(prefix)
        return prefix

    def build_examples(self) -> None:
        """Leaves first-program as host and kernel.elf, filter3d, and vector-add."""
        self.copy(SOURCE / "examples", self.home / "examples")
        # eval takes the backslashes that pkg-config puts before spaces.
        self.run("""
            accel-cc examples/first-program/kernel.c -o kernel.elf
            accel=$(pkg-config --cflags --libs libaccel)
            il=$(pkg-config --cflags --libs libaccel-il)
            eval "cc examples/first-program/host.c $accel -o host"
            eval "cc examples/filter3d/filter3d.c $accel -lm -o filter3d"
            eval "cc examples/il/vector-add.c $il -o vector-add"
            """)

    def run_examples(self, launcher: str) -> None:
        """The last two build their kernels as they run, and check their own results."""
        output = self.run(f"rm -rf .cache/rvaccel/kernels; {launcher} "
                          "sh -ec './host kernel.elf; ./filter3d >&2; ./vector-add >&2'")
        assert output == FIRST_PROGRAM_SAYS, output


ON_EMU = "ACCEL_BACKEND=emu"
IN_A_GUEST = "accel-vm --timeout 1200 --"


def main() -> None:
    """Runs the cases in turn, in one home, so that they share what is slow to make."""
    os.umask(0o022)
    top = Path(tempfile.mkdtemp(prefix="rvaccel-dist.", dir="/tmp"))
    try:
        user = User(top)
        run_cases(all_cases("user"), lambda case: case(user))
    finally:
        shutil.rmtree(top)
