#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Does to a busy guest what only its machine can: S3, hot-plug, surprise removal and a reset.

Usage: machine.py ACCEL_VM PUPPET [ACCEL_VM_OPTION...]
"""

import os
import select
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import Callable

from qmp import Monitor
from tap import report

PATIENCE = 300
MIB = 1 << 20
DEVICE = {"clusters": 1, "cores": 3, "threads": 1, "memory": 1024 * MIB}
SLOT = {"driver": "rvaccel", "id": "accel0", "bus": "slot0"}

PCI_ADDRESS_PORT, PCI_DATA_PORT = 0xCF8, 0xCFC
PCI_CAPABILITY_LIST, PCI_CAP_ID_EXP, PCI_EXP_SLTCTL = 0x34, 0x10, 0x18
# Slot control: the power indicator and the power controller are off.
SLOT_OFF = 0x0700


def eventually(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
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

    def connect(self) -> None:
        self.await_guest()
        self.monitor = Monitor(str(self.path), PATIENCE)
        pid = self.process.pid
        # QEMU starts after the virtiofs daemons.
        self.qemu = Path("/proc", Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1])

    def tell_guest(self, action: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(action.encode() + b"\n")

    def await_guest(self) -> None:
        assert self.process.stdout
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the guest is silent"
        assert self.process.stdout.readline() == b"done\n", "the guest has failed"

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
        return str(self.monitor.run("human-monitor-command", {"command-line": command}))

    def pull_out(self) -> None:
        """Cuts the slot's power behind the guest's back, at which QEMU deletes the device."""
        port = next(device for device in self.monitor.run("query-pci")[0]["devices"]
                    if device["qdev_id"] == "slot0")

        def select_register(offset: int) -> None:
            address = 1 << 31 | port["slot"] << 11 | port["function"] << 8 | offset
            self.port_io(f"o /w {PCI_ADDRESS_PORT:#x} {address:#x}")

        def read(offset: int) -> int:
            select_register(offset)
            return int(self.port_io(f"i /h {PCI_DATA_PORT:#x}").split("=")[1], 16)

        # The guest may be between its own two accesses to these ports.
        running = self.monitor.run("query-status")["running"]
        if running:
            self.monitor.run("stop")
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
            self.monitor.run("cont")

    def await_removal(self) -> None:
        self.monitor.await_event("DEVICE_DELETED")
        eventually(lambda: not self.device_memory(), "QEMU frees the device's memory")
        eventually(lambda: not self.device_threads(), "the device's threads end")

    def plug_in(self) -> None:
        self.monitor.run("device_add", {**SLOT, **DEVICE})
        self.guest("use")


def socket_is_private_and_not_replaced(machine: Machine) -> None:
    second = subprocess.run([sys.argv[1], "--qmp", str(machine.path), "--", "true"],
                            capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert second.returncode == 125 and str(machine.path) in second.stderr, second
    assert not machine.path.stat().st_mode & 0o077, "others may use the socket"


def work_goes_on_after_s3(machine: Machine) -> None:
    machine.guest("start", "reserve untouched memory")
    machine.tell_guest("sleep")
    machine.monitor.await_event("SUSPEND")
    assert (resident := machine.device_memory()) == [0], f"the sleeping device has {resident} bytes"
    machine.monitor.run("system_wakeup")
    machine.await_guest()
    # The load has written 8 MiB.
    assert 8 * MIB <= (restored := machine.device_memory()[0]) < 9 * MIB, f"{restored} bytes"
    machine.guest("finish")


def unplug_ends_all_work(machine: Machine) -> None:
    machine.guest("start", "start jobs")
    assert machine.device_threads(), "the device has no threads to count"
    machine.monitor.run("device_del", {"id": "accel0"})
    machine.guest("lose by removal")
    machine.await_removal()


def plugged_device_works(machine: Machine) -> None:
    machine.plug_in()


def surprise_removal_ends_all_work(machine: Machine) -> None:
    machine.guest("start", "start jobs")
    machine.pull_out()
    machine.guest("lose by removal")
    machine.await_removal()
    machine.plug_in()


def failed_restore_is_a_reset(machine: Machine) -> None:
    """The device that wakes has too few cores for one of the saved queues."""
    machine.guest("start")
    machine.tell_guest("sleep")
    machine.monitor.await_event("SUSPEND")
    machine.pull_out()
    machine.monitor.await_event("DEVICE_DELETED")
    machine.monitor.run("device_add", {**SLOT, **DEVICE, "cores": 1})
    machine.monitor.run("system_wakeup")
    machine.await_guest()
    machine.guest("lose by reset", "use")


def work_goes_on_after_hibernation(machine: Machine) -> None:
    """The guest's streams may not outlast it, so the guest answers by switching off."""
    machine.guest("start endless dma", "start")
    machine.monitor.run("set-action", {"shutdown": "pause"})
    machine.tell_guest("hibernate, finish and switch off")
    assert (reason := machine.monitor.await_event("SHUTDOWN")["reason"]) == "guest-shutdown", reason


def driver_probes_after_a_reset_during_dma(machine: Machine) -> None:
    machine.guest("start endless dma", "start")
    machine.monitor.run("set-action", {"reboot": "reset"})
    machine.monitor.run("system_reset")
    machine.await_guest()
    assert not (status := machine.process.wait(PATIENCE)), f"accel-vm's exit status is {status}"
    assert not machine.path.exists(), "the socket is still there"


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
QUICK_BOOTS = [boot for boot in BOOTS if failed_restore_is_a_reset not in boot]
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
            except Exception:
                report(number, step.__name__, False, traceback.format_exc())
                return False
            report(number, step.__name__, True)
        return True
    finally:
        machine.process.terminate()
        machine.process.wait()


def main() -> int:
    options, boots = [*sys.argv[3:], "--s3"], QUICK_BOOTS if "TEST_QUICK" in os.environ else BOOTS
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
