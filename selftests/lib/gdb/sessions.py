#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Debugs kernels with the real GDB, in batch mode.

Usage: sessions.py HOST KERNELS LATER [ACCEL_VM [ACCEL_VM_OPTION...]]

With ACCEL_VM the program runs in a guest, and GDB outside it.
"""

import os
import re
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from tap import all_cases, run_cases

PATIENCE = int(os.environ.get("TEST_PATIENCE", 400))
HOST, KERNELS, LATER, *ACCEL_VM = sys.argv[1:]
SUMS = "sums: 19 24 43 0"  # core + 10 + (core + 2)! + 7
started: list["subprocess.Popen[str]"] = []


def line(name: str, file: str = "kernels.c") -> str:
    lines = (Path(__file__).parent / file).read_text().splitlines()
    return f"{file}:{next(n for n, text in enumerate(lines, 1) if f'/* {name} */' in text)}"


def expect(text: str, *patterns: str) -> None:
    """The patterns match one after another."""
    place = 0
    for pattern in patterns:
        match = re.compile(pattern, re.MULTILINE).search(text, place)
        assert match, f"no {pattern!r} after byte {place} of:\n{text}"
        place = match.end()


def start(command: list[str], **settings: str) -> "subprocess.Popen[str]":
    process = subprocess.Popen(command, env={**os.environ, **settings}, text=True,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                               stderr=subprocess.STDOUT)
    started.append(process)
    return process


def read_until(process: "subprocess.Popen[str]", wanted: str) -> str:
    """Reads no further, so that communicate() can have the rest."""
    assert process.stdout
    seen = b""
    while wanted.encode() not in seen:
        byte = os.read(process.stdout.fileno(), 1)
        assert byte, f"no {wanted!r} in:\n{seen.decode()}"
        seen += byte
    return seen.decode()


class Program:
    def __init__(self, *steps: str, place: str = "gdb socket", stop: str = "") -> None:
        self.place = f"127.0.0.1:{place}" if place.isdigit() else place
        self.process = start([*ACCEL_VM, *["--"] * bool(ACCEL_VM), HOST, f"load={KERNELS}", *steps],
                             ACCEL_GDB=place, ACCEL_GDB_STOP=stop)
        read_until(self.process, "open\n")

    def start_gdb(self, *commands: str) -> "subprocess.Popen[str]":
        words = [word for command in (f"target remote {self.place}", *commands)
                 for word in ("-ex", command)]
        return start(["gdb-multiarch", "-nx", "-batch", "-l", str(PATIENCE), *words])

    def gdb(self, *commands: str) -> str:
        return self.start_gdb(*commands).communicate(timeout=PATIENCE)[0]

    def go_on(self) -> str:
        """A command for GDB that ends the program's step "line"."""
        assert self.process.stdin
        return f"shell echo >/proc/{os.getpid()}/fd/{self.process.stdin.fileno()}"

    def finish(self, status: int, *patterns: str) -> None:
        output = self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == status, f"status {self.process.returncode}:\n{output}"
        expect(output, *patterns)


def a_whole_session() -> None:
    program = Program("group=sums", "group=faults")
    expect(program.gdb("info threads", f"break {line('innermost')} thread 3", "continue",
                       "backtrace", "frame 4", "print pair", "print own", "delete", "continue",
                       "backtrace", "continue"),
           '"sums core 0"', '"sums core 1"', '"sums core 2"', 'core 2" hit Breakpoint 1',
           *(rf"^#{n} .*factorial \(n={n + 1}\)" for n in range(4)),
           rf"^#4 .* sums \(out=0x\w+, n=10\) at .*{line('call')}$",
           r"= \{whole = 12, half = 1\}", r"= \{7, 102\}",
           "Core 1 failed: unmapped memory, writing address 0x40",
           '"faults core 1" received signal SIGSEGV',
           rf"^#0 .*poke \(address=0x40, value=10\) at .*{line('poke')}$",
           rf"^#1 .*faults .*{line('bad call')}$", "exited with code 01")
    program.finish(1, SUMS, "'faults' faulted on core 1")


def stepping_follows_one_core_through_a_barrier() -> None:
    program = Program("group=sums")
    expect(program.gdb(f"tbreak {line('barrier')} thread 2", "continue", "next", "step", "finish",
                       "next", "print pair.whole", "print $before = $pc", "stepi",
                       "print $pc > $before && $pc <= $before + 4", "continue"),
           r"/\* barrier", r"/\* call", r"^factorial \(n=3\)", r"Value returned is \$1 = 6",
           r"/\* store", "= 17$", r"\$4 = 1$", "exited normally")
    program.finish(0, SUMS)


def finish_leaves_a_kernel_while_the_other_cores_end() -> None:
    for thread, watch in (1, "watch pair.half"), (2, "echo"), (3, "echo"):
        program = Program("group=sums")
        expect(program.gdb(f"tbreak {line('barrier')} thread {thread}", "continue", watch,
                           "finish", "print $_thread", "delete", "backtrace", "continue"),
               f"= {thread}$", r"^#0 .* sums\[row\]", "exited normally")
        program.finish(0, SUMS)


def a_step_stops_at_the_end_of_a_kernel() -> None:
    for locking in "off", "on":
        program = Program("group=sums", "line")
        expect(program.gdb(f"tbreak {line('store')} thread 2", "continue",
                           f"set scheduler-locking {locking}", "frame 4",
                           "finish", "stepi", "info threads",
                           "set scheduler-locking off", program.go_on(), "continue"),
               r'^\* 2 .*"ended"', "exited normally")
        program.finish(0, SUMS)


def a_program_that_is_loaded_during_a_stop_loses_no_step_or_signal() -> None:
    program = Program("queue=faults", "line", f"add={LATER}", "line", f"add={LATER}", "line", "sync")
    gdb = program.start_gdb(f"tbreak {line('bad call')}", "continue", program.go_on(),
                            "shell until test -e added.1; do sleep 0.01; done", "step",
                            "print $_thread", "continue", program.go_on(),
                            "shell until test -e added.2; do sleep 0.01; done", program.go_on(),
                            "continue")
    output = gdb.communicate(timeout=PATIENCE)[0]
    expect(output, r"^poke \(address=0x40", "= 2$", "SIGSEGV", "exited with code 01")
    assert output.count("SIGSEGV") == 1, output
    program.finish(1, "faulted on core 1")


def a_breakpoint_goes_with_its_program() -> None:
    """If breakpoints outlived their programs, these would fill the device's 256 triggers."""
    unreached = [f"break {line(name)}" for name in ("meet", "swap", "poke", "bad call", "spin")]
    program = Program("group=sums", *69 * [f"load={KERNELS}", "group=sums"])
    output = program.gdb(*unreached, f'dprintf {line("count")},"counts\\n"', "continue")
    assert output.count("counts") == 70 and "not set" not in output, output
    program.finish(0, *70 * [SUMS])


def a_group_is_usable_after_a_kernel_that_waited_for_gdb_is_aborted() -> None:
    Program("abort=faults", "group=sums", stop="fault").finish(0, SUMS)


def every_core_hits_a_breakpoint_once() -> None:
    program = Program("group=sums", "group=sums")
    output = program.gdb(f'dprintf {line("store")},"core %d has %d\\n", core, own[1]',
                         'dprintf accel_group_barrier,"arrives\\n"', "continue")
    assert sorted(re.findall("core . has .*", output)) == sorted(
        2 * [f"core {core} has {100 + core}" for core in range(3)]), output
    assert output.count("arrives") == 6, output
    program.finish(0, SUMS, SUMS)


def a_core_that_waits_at_the_barrier_can_be_stepped_alone() -> None:
    program = Program("group=sums")
    expect(program.gdb("set scheduler-locking on", f"tbreak {line('barrier')}", "continue", "step",
                       "stepi 3", "info threads", "set scheduler-locking off",
                       f"tbreak {line('call')} thread 1", "continue", "print core", "continue"),
           "accel_group_barrier", "= 0$", "exited normally")
    program.finish(0, SUMS)


def changes_take_effect() -> None:
    program = Program("group=sums")
    expect(program.gdb(f"tbreak {line('store')} thread 1", "continue", "set var pair.whole = 1000",
                       "set var own[0] = 1", "set var out[3] = 77", "print factorial(5)",
                       "set $ft0 = 2.5", "maint flush register-cache", "print $ft0",
                       "print *(int *)8", "set var *(char *)$pc = 0", "continue"),
           "= 120$", "= .*2.5", "Cannot access memory at address 0x8$", "Cannot access memory",
           "exited normally")
    program.finish(0, "sums: 1001 24 43 77")


def watchpoints_see_writes_and_reads() -> None:
    program = Program("group=sums")
    expect(program.gdb("rwatch own[0] thread 1", "continue", "delete", "watch calls", "continue",
                       "delete", "continue"),
           "read watchpoint 1", "Value = 7", r"/\* store", "Old value = 0", "New value = 5",
           "exited normally")
    program.finish(0, SUMS)


def a_grid_thread_is_followed_across_its_block_barrier() -> None:
    program = Program("grid=blocks")
    expect(program.gdb(f"tbreak {line('meet')} if place == 2", "continue", "next", "print place",
                       "print tile", "continue"),
           r"/\* meet", r"/\* swap", "= 2$", r"= \{30, 40\}", "exited normally")
    program.finish(0, "blocks: 20 10 40 30")


def a_breakpoint_waits_for_its_program() -> None:
    program = Program("group=sums", f"load={LATER}", "group=later", f"load={KERNELS}", "group=sums")
    expect(program.gdb("set breakpoint pending on", f"break {line('triple', 'later.cpp')} if value == 12",
                       "continue", "backtrace", "delete", "tbreak sums", "continue", "continue"),
           r"^#0 .*triple<int> \(value=12\)", "^#1 .*later", "Temporary breakpoint 2.* sums",
           "exited normally")
    program.finish(0, SUMS, "later: 30 33 36 0", SUMS)


def kernels_on_two_streams_halt_together() -> None:
    program = Program("queue=spins", "group=sums", stop="start")
    expect(program.gdb(f"tbreak {line('count')}", "continue", "info threads", "continue"),
           '"spins core 0"', '"sums core 0"', "exited normally")
    program.finish(0, SUMS)


def a_fault_waits_for_gdb() -> None:
    program = Program("group=sums", "group=asserts", "group=faults", stop="fault")
    read_until(program.process, "n == 11")
    # The assertion's message comes a moment before its fault.
    if "abort or failed assertion" not in program.gdb("info threads", "disconnect"):
        expect(program.gdb("continue", "disconnect"), "SIGABRT")
    expect(program.gdb("backtrace", "info threads", "detach"), r"asserts \(out=0x\w+, n=10\)",
           "abort or failed assertion")
    program.finish(2, "'asserts' faulted on core 0", "'faults' faulted on core 1")


def a_fault_can_be_mended_and_the_next_is_caught() -> None:
    program = Program("group=faults", "group=faults", "group=faults")
    expect(program.gdb("continue", "continue", "up", "print out", "down", "set var address = $1",
                       f"jump {line('poke')}", "continue"),
           *3 * ["SIGSEGV"], "exited with code 02")
    program.finish(2, "faulted", "faults: 10 0 0 0", "faulted")


def a_trap_in_the_source_can_be_continued() -> None:
    program = Program("group=traps")
    expect(program.gdb("continue", "continue"), 'core 2" received signal SIGTRAP', "exited normally")
    program.finish(0, "traps: 10 10 10 0")


def control_c_halts_a_kernel_that_spins() -> None:
    program = Program("group=spins")
    gdb = program.start_gdb("continue", "info threads", "thread apply all -q -s set var out[3] = 9",
                            "continue")
    read_until(program.process, "spinning")
    gdb.send_signal(signal.SIGINT)
    expect(gdb.communicate(timeout=PATIENCE)[0], "SIGINT", '"spins core 2"', "exited normally")
    program.finish(0, "spins: 0 0 0 9")


def gdb_can_attach_between_kernels() -> None:
    program = Program("group=sums", "line", "group=sums", stop="fault")
    read_until(program.process, SUMS)
    expect(program.gdb("info threads", f"tbreak {line('count')}", program.go_on(), "continue",
                       "print n", "continue"),
           "no kernel", r"/\* count", "= 10$", "exited normally")
    program.finish(0, SUMS)


def a_halted_kernel_outlasts_a_connection() -> None:
    program = Program("group=sums", "group=sums")
    program.gdb(f"break {line('count')}", "continue", "disconnect")
    expect(program.gdb("thread 1", "kill"), r"/\* count")
    program.finish(1, "abort", SUMS)


def too_many_breakpoints_are_reported() -> None:
    for count, warnings in (256, 0), (257, 1):
        program = Program("group=sums")
        output = program.gdb(*(f"break *(char *)sums + {2 * n}" for n in range(count)), "continue")
        assert output.count("Some breakpoints were not set: the device has 256") == warnings, output
        program.finish(0, SUMS)


def a_port_is_on_loopback_alone() -> None:
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    program = Program("group=sums", place=str(port))
    listeners = re.findall(rf"(\w+):{port:04X} \w+:0000 0A", Path("/proc/net/tcp").read_text())
    assert listeners == ["0100007F"], listeners
    expect(program.gdb("info threads"), '"sums core 2"')
    program.finish(0, SUMS)


def a_socket_is_private_and_replaces_only_a_dead_one() -> None:
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("gdb socket")
    program = Program("group=sums")
    assert stat.S_IMODE(os.stat("gdb socket").st_mode) == 0o600
    expect(start([HOST], ACCEL_GDB="gdb socket").communicate()[0], "cannot listen.*in use")
    program.gdb()
    program.finish(0, SUMS)
    assert not os.path.exists("gdb socket")


def nothing_listens_unless_asked() -> None:
    process = start([HOST, "line"], ACCEL_GDB="")
    read_until(process, "open\n")
    files = [os.readlink(fd) for fd in Path(f"/proc/{process.pid}/fd").iterdir()]
    assert not any(file.startswith("socket:") for file in files), files


def bad_settings_are_named() -> None:
    Path("precious").write_text("kept")
    for place, stop, message in (("precious", "", "precious exists, and is not a socket"),
                                 ("65536", "", "ports are from 1 to 65535"),
                                 ("no/such", "", "cannot listen at no/such: No such file"),
                                 ("x" * 200, "", "at most 107 bytes"),
                                 ("fine", "never", "ACCEL_GDB_STOP is 'never'")):
        expect(start([HOST], ACCEL_GDB=place, ACCEL_GDB_STOP=stop).communicate()[0], message)
    assert Path("precious").read_text() == "kept"


def bad_packets_are_refused() -> None:
    program = Program("group=sums")
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect("gdb socket")
        replies = peer.makefile("rb")

        def ask(text: bytes) -> bytes:
            peer.sendall(b"$%s#%02x" % (text, sum(text) % 256))
            seen = b""
            while not re.search(b"#..$", seen):
                byte = replies.read(1)
                assert byte, text
                seen += byte
            return seen[seen.index(b"$") + 1:-3]

        peer.sendall(b"$?#00$" + b"m" * 100000 + b"#00")
        assert replies.read(2) == b"--"
        assert ask(b"?").startswith(b"T00")
        for text in (b"m", b"m0,ffffffffffffffff", b"M0,ffffff:00", b"M0,4:0", b"P999=00", b"P1=zz",
                     b"P20=0100000000000000", b"Z9,0,1", b"Z2,0,100000000", b"vCont;x", b"vCont;r1",
                     b"qXfer:threads:read::", b"Tffff"):
            assert ask(text) == b"E01", text
        assert ask(b"qXfer:threads:read::ffffffffffffffff,ffffffffffffffff") == b"l"
        assert ask(b"vFile:open:%s,0,0" % KERNELS.encode().hex().encode()) == b"F-1,2"
        assert ask(b"vFile:pread:63,10,0") == b"F-1,9"
        assert ask(b"unknown") == b""
        assert ask(b"D") == b"OK"
    program.finish(0, SUMS)


def run_in_a_new_directory(case: Callable[[], None]) -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        try:
            case()
        finally:
            while started:
                started[-1].terminate()
                started.pop().wait()


IN_GUEST: list[Callable[..., None]] = [a_whole_session]
run_cases(IN_GUEST if ACCEL_VM else all_cases(), run_in_a_new_directory)
