#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Reads the traces of traced.c with Python's JSON parser. Usage: timeline.py TRACED"""

from __future__ import annotations

import json
import operator
import os
import subprocess
import sys
import time

from tap import all_cases, run_cases

TRACE = "a trace.json"
PATIENCE = 120
NODE = "emu0" if os.environ["ACCEL_BACKEND"] == "emu" else "accel0"


class Slice:
    """An instant is one too. Times are nanoseconds."""

    def __init__(self, pid: int, track: str, category: str, name: str, begin: int) -> None:
        self.pid, self.track, self.category, self.name = pid, track, category, name
        self.begin = begin
        self.end = -1  # while it is open
        self.args: dict[str, object] = {}
        self.parent: Slice | None = None
        self.caller: Slice | None = None


def load(path: str = TRACE) -> list[Slice]:
    """Pairs the events as a viewer does, and checks that they nest and that each flow is whole."""
    with open(path, encoding="utf-8", errors="strict") as file:
        events = json.load(file, parse_float=lambda text: int(text.replace(".", "")))
    tracks = {(event["pid"], event["tid"]): event["args"]["name"]
              for event in events if event.get("name") == "thread_name"}
    stacks: dict[tuple[int, int], list[Slice]] = {}
    flows: dict[int, Slice] = {}
    slices = []
    for event in sorted(events, key=operator.itemgetter("ts")):
        key, phase = (event["pid"], event["tid"]), event["ph"]
        stack = stacks.setdefault(key, [])
        if phase in "Bi":
            new = Slice(key[0], tracks[key], event["cat"], event["name"], event["ts"])
            new.args = event["args"]
            new.parent = stack[-1] if stack else None
            slices.append(new)
            if phase == "B":
                stack.append(new)
        elif phase == "E":
            ended = stack.pop()
            ended.end = event["ts"]
            ended.args.update(event.get("args", {}))
            assert ended.end > ended.begin
        elif phase == "s":
            assert event["id"] not in flows
            flows[event["id"]] = stack[-1]
        elif phase == "f":
            stack[-1].caller = flows[event["id"]]
        else:
            assert phase == "M", phase
    assert not any(s.parent for s in slices if s.category in ("kernel", "transfer", "core"))
    return slices


def environment(**variables: str) -> dict[str, str]:
    return {**os.environ, "ACCEL_TRACE": TRACE, "ACCEL_TRACE_PROFILE": "", **variables}


def attempt(scene: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], scene], env=environment(**variables), text=True,
                          errors="replace", capture_output=True, timeout=PATIENCE, check=False)


def play(scene: str, **variables: str) -> str:
    result = attempt(scene, **variables)
    assert result.returncode == 0 and not result.stderr, result
    return result.stdout


def trace(scene: str, **variables: str) -> list[Slice]:
    play(scene, **variables)
    return load()


def of(slices: list[Slice], *categories: str) -> list[Slice]:
    return [s for s in slices if s.category in categories]


def named(slices: list[Slice], name: str) -> Slice:
    [only] = [s for s in slices if s.name == name]
    return only


def launches_by_process(slices: list[Slice]) -> list[int]:
    pids = [s.pid for s in of(slices, "kernel")]
    return sorted(pids.count(pid) for pid in set(pids))


def every_kind_of_work_is_on_its_track_and_in_its_place() -> None:
    before = time.monotonic_ns()
    slices = trace("everything")
    after = time.monotonic_ns()
    calls, work = of(slices, "call"), of(slices, "transfer", "kernel")
    assert all(before < s.begin < after for s in slices)
    assert all(s.end > 0 and "error" not in s.args for s in calls + work)
    assert [s.name for s in calls if s.track == "traced"] == ["accel_" + name for name in """
        device_open program_load_file buffer_alloc buffer_write stream_create fill_async
        buffer_copy_async sequence_submit launch buffer_read_async launch device_wait_idle
        group_alloc group_start group_wait device_close""".split()]

    seen = [(s.track, s.name, s.args, s.caller and s.caller.name) for s in work]
    stream = f"{NODE} stream 1"
    assert seen == [
        (f"{NODE} synchronous copies 1", "copy from host", {"bytes": 1000}, "accel_buffer_write"),
        (stream, "fill", {"bytes": 2000}, "accel_fill_async"),
        (stream, "copy", {"bytes": 3000}, "accel_buffer_copy_async"),
        (stream, "sequence", {"transfers": 1}, "accel_sequence_submit"),
        (stream, "run_for", {"cores": 3, "grid": "(3, 1, 1)", "block": "(2, 1, 1)"},
         "accel_launch"),
        (stream, "copy to host", {"bytes": 4000}, "accel_buffer_read_async"),
        (f"{NODE} default stream", "empty", {"cores": 1, "grid": "(1, 1, 1)", "block": "(2, 1, 1)"},
         "accel_launch"),
        (f"{NODE} group 1", "interrupt_once", {"cores": 2}, "accel_group_start")], seen

    # A block's two threads each watch the device's clock for 5 ms. A slice cannot begin before its
    # call, so the error between the clocks may shorten it.
    kernel = named(work, "run_for")
    cores = [s for s in of(slices, "core") if s.name == "run_for"]
    assert sorted(s.track for s in cores) == [f"{stream} core {i}" for i in range(3)]
    assert all(s.end - s.begin > 5_000_000 for s in cores)
    assert kernel.end == max(s.end for s in cores)
    assert kernel.end < named(calls, "accel_device_wait_idle").end

    handlers = [s for s in slices if s.name == "interrupt handler"]
    assert sorted((s.track, s.args["code"]) for s in of(slices, "interrupt")) == [
        (f"{NODE} group 1 core 0", 70), (f"{NODE} group 1 core 1", 71)]
    for interrupt in of(slices, "interrupt"):
        [handler] = [s for s in handlers if s.args["code"] == interrupt.args["code"]]
        assert interrupt.begin < handler.begin and handler.track == "accel-group"
        assert interrupt.track.endswith(f"core {handler.args['core']}")
        assert [s.name for s in calls if s.parent is handler] == ["accel_interrupt_clear_and_resume"]
    assert len([s for s in slices if s.name == "end-of-kernel handler"]) == 2


def failed_work_shows_as_failed() -> None:
    message = play("failures").strip()
    slices = load()
    errors = [(s.name, s.args.get("error")) for s in of(slices, "kernel", "transfer")]
    assert errors == [("stamp", "unmapped memory"), ("fill", "not run: unmapped memory"),
                      ("empty", None), ("hold", "it was aborted")], errors
    assert [s.parent and s.parent.name for s in of(slices, "failure")] == ["stamp", "fill", "hold"]
    assert named(slices, "accel_stream_wait").args == {"result": -14, "error": message}
    assert "kernel 'stamp' faulted on core 0, block (0, 0, 0), thread (0, 0, 0)" in message


def refused_copies_leave_no_slices() -> None:
    names = [s.name for s in of(trace("refusals"), "kernel", "transfer")]
    assert names == ["empty"] * 50 + ["fill"], names


def names_are_escaped() -> None:
    for name, shown in [
            (b'"},\\\n\t\x01\x7f]', '"},\\\n\t\x01\x7f]'),
            ("é€\U0001f600".encode(), "é€\U0001f600"),
            # Stray, overlong, a surrogate, too high, and cut short.
            (b"\xff\xc0\x80\xed\xa0\x80a\xf4\x90\x80\x80\xe2\x82", "\ufffd" * 6 + "a" + "\ufffd" * 6)]:
        slices = trace("names", NAME=os.fsdecode(name), ACCEL_TRACE_PROFILE="count")
        assert [s.name for s in of(slices, "kernel", "core")] == [shown] * 2
        assert json.dumps(shown) in json.dumps(of(slices, "kernel")[0].args["functions"])
        failed = named(slices, "accel_program_load_file")
        assert failed.track == shown and shown in str(failed.args["error"])


def check_stopped_in_hold(slices: list[Slice]) -> None:
    assert [(s.name, s.end > 0) for s in of(slices, "kernel")] == [
        ("empty", True)] * 3 + [("hold", False)]


def exit_without_closing_loses_nothing() -> None:
    check_stopped_in_hold(trace("exit_unclosed"))


def a_killed_program_shows_where_it_hung() -> None:
    def is_waiting_for_hold() -> bool:
        with open(TRACE, encoding="utf-8") as file:
            text = file.read()
        return '"hold"' in text and text.count("device_wait_idle") == 2 and text.endswith("]")

    open(TRACE, "w", encoding="utf-8").close()
    deadline = time.monotonic() + PATIENCE
    with subprocess.Popen([sys.argv[1], "hang"], env=environment()) as process:
        while not is_waiting_for_hold() and time.monotonic() < deadline:
            time.sleep(0.05)
        process.kill()
    slices = load()
    check_stopped_in_hold(slices)
    assert [s.name for s in of(slices, "call") if s.end < 0] == ["accel_device_wait_idle"]


def threads_and_handles_have_their_own_tracks() -> None:
    slices = trace("threads")
    for handle in (NODE, f"{NODE} (handle 2)"):
        for stream in (1, 2):
            work = [s for s in slices if s.track == f"{handle} stream {stream}"]
            assert [s.name for s in work] == ["empty", "fill"] * 50
            assert [s.caller and s.caller.name for s in work] == [
                "accel_launch", "accel_fill_async"] * 50
    assert len(of(slices, "core")) == 4 * 50 * 2


def children_share_the_file() -> None:
    assert launches_by_process(trace("family")) == [1, 5, 20, 30]
    assert launches_by_process(trace("workers_in_turn")) == [1, 2]


def a_file_that_takes_the_traces_descriptor_is_left_alone() -> None:
    slices = trace("daemons")
    assert os.path.getsize("daemon.log") == 0
    assert launches_by_process(slices) == [1]


def fenced_streams_are_traced_where_they_exist() -> None:
    has_them = os.environ["ACCEL_BACKEND"] == "drm"
    assert play("fenced") == ("yes\n" if has_them else "no\n")
    work = [(s.name, s.args.get("error")) for s in of(load(), "kernel", "transfer")]
    assert work == ([("empty", None), ("fill", None)] if has_them else []), work


def each_process_can_have_its_own_file() -> None:
    os.mkdir("own")
    play("family", ACCEL_TRACE="own/100%%-%p")
    counts = []
    for name in os.listdir("own"):
        slices = load(f"own/{name}")
        assert {f"100%-{s.pid}" for s in slices} == {name}
        counts += launches_by_process(slices)
    assert sorted(counts) == [1, 5, 20, 30]


def a_new_run_replaces_the_file_and_a_new_handle_adds_to_it() -> None:
    play("one_launch")
    assert launches_by_process(trace("reopen")) == [2]


def a_torn_write_is_mended() -> None:
    assert len(of(trace("torn_write"), "kernel")) == 2


def a_full_disk_is_marked_and_harms_nothing_else() -> None:
    slices = trace("full_disk")
    assert len(of(slices, "kernel")) == 2
    assert named(slices, "events were lost").args == {"error": "File too large"}


def memory_does_not_grow_with_the_trace() -> None:
    growth = int(play("flood"))
    with open(TRACE, "rb") as file:
        text = file.read()
    assert text.count(b'"name":"fill"') == 8000
    assert growth < len(text) / 4, (growth, len(text))


def watching_the_file_loses_nothing() -> None:
    with subprocess.Popen([sys.argv[1], "trickle"], env=environment()) as process:
        while process.poll() is None:
            os.stat(TRACE)
    assert process.returncode == 0
    assert [s.name for s in load()].count("accel_device_close") == 40


def profiles_go_in_their_kernels_slices() -> None:
    def leaf_instructions(kernel: Slice) -> object:
        functions = kernel.args.get("functions")
        return isinstance(functions, dict) and functions["0"].get("instructions")

    for mode, expected in [("", [False, 500]), ("sample", [None, 500]), ("count", [500, 500])]:
        kernels = of(trace("counted", ACCEL_TRACE_PROFILE=mode), "kernel")
        assert [leaf_instructions(kernel) for kernel in kernels] == expected, mode


def bad_settings_are_errors_of_opening_a_device() -> None:
    for variables, message in [
            ({"ACCEL_TRACE": "no such/file"}, "'no such/file', which ACCEL_TRACE names: No such"),
            ({"ACCEL_TRACE": "."}, "Is a directory"),
            ({"ACCEL_TRACE": "/dev/null"}, "not a regular file"),
            ({"ACCEL_TRACE": "a%"}, "only %p and %%"),
            ({"ACCEL_TRACE": "a" * 5000}, "longer than a path"),
            ({"ACCEL_TRACE_PROFILE": "yes"}, "'sample' or 'count'")]:
        result = attempt("one_launch", **variables)
        assert result.returncode == 1 and message in result.stderr, result


def calls_in_a_plugins_destructor_are_traced() -> None:
    named(trace("late_plugin"), "accel_buffer_alloc")


def a_thread_can_fork_while_another_loads_a_plugin() -> None:
    named(trace("fork_while_loading"), "accel_device_open")


def each_module_is_loaded_only_by_its_variable() -> None:
    assert play("modules", ACCEL_TRACE="") == "0 0\n"
    assert play("modules") == "1 0\n"
    assert play("modules", ACCEL_TRACE="", ACCEL_GDB="gdb", ACCEL_GDB_STOP="fault") == "0 1\n"


def nothing_is_written_unless_asked() -> None:
    os.remove(TRACE)
    before = os.listdir()
    play("one_launch", ACCEL_TRACE="")
    assert os.listdir() == before


run_cases(all_cases(), lambda case: case())
