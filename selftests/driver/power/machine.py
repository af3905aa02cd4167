#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Does to a busy guest what only its machine can: S3, hot-plug, surprise removal and a reset.

Usage: machine.py ACCEL_VM PUPPET [ACCEL_VM_OPTION...]
"""

import json
import select
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

PATIENCE = 300
MIB = 1 << 20
DEVICE = {"clusters": 1, "cores": 3, "threads": 1, "memory": 1024 * MIB}
SLOT = {"driver": "rvaccel", "id": "accel0", "bus": "slot0"}

PCI_ADDRESS_PORT, PCI_DATA_PORT = 0xCF8, 0xCFC
PCI_CAPABILITY_LIST, PCI_CAP_ID_EXP, PCI_EXP_SLTCTL = 0x34, 0x10, 0x18
# Slot control: the power indicator and the power controller are off.
SLOT_OFF = 0x0700


class Failure(Exception):
    pass


def eventually(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"timed out waiting until {what}")
        time.sleep(0.02)


class Machine:
    def __init__(self, accel_vm: str, puppet: str, options: list[str], directory: Path) -> None:
        self.path = directory / "qmp, with a comma"
        properties = ",".join(f"{name}={value}B" if name == "memory" else f"{name}={value}"
                              for name, value in DEVICE.items())
        self.process = subprocess.Popen(
            [accel_vm, *options, "--root", "--hotplug", "--qmp", str(self.path),
             "--append", "hibernate=nocompress", "--device", properties, "--", puppet],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.events: dict[str, dict[str, Any]] = {}

    def connect(self) -> None:
        self.await_guest()
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect(str(self.path))
        pid = self.process.pid
        # QEMU starts after the virtiofs daemons.
        self.qemu = Path("/proc", Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1])
        self.monitor = connection.makefile("rw")
        self.receive()
        self.qmp("qmp_capabilities")

    def receive(self) -> dict[str, Any]:
        line = self.monitor.readline()
        if not line:
            raise Failure("QEMU has ended")
        message: dict[str, Any] = json.loads(line)
        if "event" in message:
            self.events[message["event"]] = message.get("data", {})
        return message

    def qmp(self, command: str, arguments: dict[str, Any] | None = None) -> Any:
        print(json.dumps({"execute": command, "arguments": arguments or {}}), file=self.monitor,
              flush=True)
        while "return" not in (message := self.receive()):
            if "error" in message:
                raise Failure(f"{command}: {message['error']['desc']}")
        return message["return"]

    def await_event(self, name: str) -> dict[str, Any]:
        while name not in self.events:
            self.receive()
        return self.events.pop(name)

    def tell_guest(self, action: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(action.encode() + b"\n")

    def await_guest(self) -> None:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
            raise Failure("the guest does not answer")
        if self.process.stdout.readline() != b"done\n":
            raise Failure("the guest has failed")

    def guest(self, *actions: str) -> None:
        for action in actions:
            self.tell_guest(action)
            self.await_guest()

    def device_memory(self) -> list[int]:
        """The resident bytes of each of QEMU's mappings that is the size of the device's DRAM."""
        fields = [line.split() for line in (self.qemu / "smaps").read_text().splitlines()]
        sizes = [int(field[1]) * 1024 for field in fields if field[0] == "Size:"]
        resident = [int(field[1]) * 1024 for field in fields if field[0] == "Rss:"]
        flags = [field for field in fields if field[0] == "VmFlags:"]
        # The model asks for no huge pages, which sets its memory apart from the translator's.
        return [rss for size, rss, flag in zip(sizes, resident, flags)
                if size == DEVICE["memory"] and "nh" in flag]

    def device_threads(self) -> int:
        return sum(name.startswith("rvaccel") for name in self.thread_names())

    def thread_names(self) -> list[str]:
        names = []
        for task in (self.qemu / "task").iterdir():
            try:
                names.append((task / "comm").read_text())
            except (FileNotFoundError, ProcessLookupError):
                pass
        return names

    def port_io(self, command: str) -> str:
        return str(self.qmp("human-monitor-command", {"command-line": command}))

    def pull_out(self) -> None:
        """Cuts the slot's power behind the guest's back, at which QEMU deletes the device."""
        port = next(device for device in self.qmp("query-pci")[0]["devices"]
                    if device["qdev_id"] == "slot0")

        def select_register(offset: int) -> None:
            address = 1 << 31 | port["slot"] << 11 | port["function"] << 8 | offset
            self.port_io(f"o /w {PCI_ADDRESS_PORT:#x} {address:#x}")

        def read(offset: int) -> int:
            select_register(offset)
            return int(self.port_io(f"i /h {PCI_DATA_PORT:#x}").split("=")[1], 16)

        # The guest may be between its own two accesses to these ports.
        running = self.qmp("query-status")["running"]
        if running:
            self.qmp("stop")
        selected = self.port_io(f"i /w {PCI_ADDRESS_PORT:#x}").split("=")[1].strip()
        capability = read(PCI_CAPABILITY_LIST) & 0xFF
        while (header := read(capability)) & 0xFF != PCI_CAP_ID_EXP:
            capability = header >> 8
        control = read(capability + PCI_EXP_SLTCTL)
        self.port_io(f"o /h {PCI_DATA_PORT:#x} {control | SLOT_OFF:#x}")
        # Linux would take a slot without power for one that it had emptied itself.
        self.port_io(f"o /h {PCI_DATA_PORT:#x} {control:#x}")
        self.port_io(f"o /w {PCI_ADDRESS_PORT:#x} {selected}")
        if running:
            self.qmp("cont")

    def await_removal(self) -> None:
        self.await_event("DEVICE_DELETED")
        eventually(lambda: not self.device_memory(), "QEMU frees the device's memory")
        eventually(lambda: not self.device_threads(), "the device's threads end")

    def plug_in(self) -> None:
        self.qmp("device_add", {**SLOT, **DEVICE})
        self.guest("use")


def socket_is_private_and_not_replaced(machine: Machine) -> None:
    second = subprocess.run([sys.argv[1], "--qmp", str(machine.path), "--", "true"],
                            capture_output=True, text=True, timeout=PATIENCE, check=False)
    if second.returncode != 125 or str(machine.path) not in second.stderr:
        raise Failure(f"a second accel-vm gave {second.returncode}: {second.stderr}")
    if (mode := machine.path.stat().st_mode) & 0o077:
        raise Failure(f"the socket's mode is {mode:o}")


def work_goes_on_after_s3(machine: Machine) -> None:
    machine.guest("start", "reserve untouched memory")
    machine.tell_guest("sleep")
    machine.await_event("SUSPEND")
    if (resident := machine.device_memory()) != [0]:
        raise Failure(f"the sleeping device still has memory: {resident}")
    machine.qmp("system_wakeup")
    machine.await_guest()
    # The load has written 8 MiB.
    if not 8 * MIB <= (restored := machine.device_memory()[0]) < 9 * MIB:
        raise Failure(f"the device's memory costs the host {restored} bytes")
    machine.guest("finish")


def unplug_ends_all_work(machine: Machine) -> None:
    machine.guest("start", "start job")
    if not machine.device_threads():
        raise Failure("the device has no threads to count")
    machine.qmp("device_del", {"id": "accel0"})
    machine.guest("lose by removal")
    machine.await_removal()


def plugged_device_works(machine: Machine) -> None:
    machine.plug_in()


def surprise_removal_ends_all_work(machine: Machine) -> None:
    machine.guest("start", "start job")
    machine.pull_out()
    machine.guest("lose by removal")
    machine.await_removal()
    machine.plug_in()


def failed_restore_is_a_reset(machine: Machine) -> None:
    """The device that wakes has too few cores for one of the saved queues."""
    machine.guest("start")
    machine.tell_guest("sleep")
    machine.await_event("SUSPEND")
    machine.pull_out()
    machine.await_event("DEVICE_DELETED")
    machine.qmp("device_add", {**SLOT, **DEVICE, "cores": 1})
    machine.qmp("system_wakeup")
    machine.await_guest()
    machine.guest("lose by reset", "use")


def work_goes_on_after_hibernation(machine: Machine) -> None:
    """The guest's streams may not outlast it, so the guest answers by switching off."""
    machine.guest("start endless dma", "start")
    machine.qmp("set-action", {"shutdown": "pause"})
    machine.tell_guest("hibernate, finish and switch off")
    if (reason := machine.await_event("SHUTDOWN")["reason"]) != "guest-shutdown":
        raise Failure(f"the guest stopped for this reason: {reason}")


def driver_probes_after_a_reset_during_dma(machine: Machine) -> None:
    machine.guest("start endless dma", "start")
    machine.qmp("set-action", {"reboot": "reset"})
    machine.qmp("system_reset")
    machine.await_guest()
    if status := machine.process.wait(PATIENCE):
        raise Failure(f"accel-vm's exit status is {status}")
    if machine.path.exists():
        raise Failure("the socket is still there")


Step = Callable[[Machine], None]

# Each step starts where the one before it ends. Only the first S3 of a boot is real.
BOOTS: list[list[Step]] = [
    [
        socket_is_private_and_not_replaced,
        work_goes_on_after_s3,
        unplug_ends_all_work,
        plugged_device_works,
        surprise_removal_ends_all_work,
        driver_probes_after_a_reset_during_dma,
    ],
    [failed_restore_is_a_reset],
    [work_goes_on_after_hibernation],
]
# The debug kernel has neither S3 nor hibernation.
DEBUG_BOOTS = [[step for step in BOOTS[0] if step is not work_goes_on_after_s3]]


def run_boot(steps: list[Step], options: list[str], first_number: int, directory: Path) -> bool:
    machine = Machine(sys.argv[1], sys.argv[2], options, directory)
    try:
        for number, step in enumerate(steps, first_number):
            try:
                if number == first_number:
                    machine.connect()
                step(machine)
            except (Failure, OSError, subprocess.TimeoutExpired) as failure:
                print(f"# {failure}\nnot ok {number} {step.__name__}", flush=True)
                return False
            print(f"ok {number} {step.__name__}", flush=True)
        return True
    finally:
        machine.process.terminate()
        machine.process.wait()


def main() -> int:
    options, boots = [*sys.argv[3:], "--s3"], BOOTS
    if "--debug-kernel" in options:
        options, boots = sys.argv[3:], DEBUG_BOOTS

    print(f"TAP version 13\n1..{sum(map(len, boots))}", flush=True)
    number = 1
    for steps in boots:
        with tempfile.TemporaryDirectory() as directory:
            if not run_boot(steps, options, number, Path(directory)):
                return 1
        number += len(steps)
    return 0


if __name__ == "__main__":
    sys.exit(main())
