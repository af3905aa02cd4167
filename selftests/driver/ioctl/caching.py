#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Reads the memory type of each mapping of device memory from the guest's page tables.

Usage: caching.py ACCEL_VM MAPPER [ACCEL_VM_OPTION...]
"""

import re
import subprocess
import sys
import tempfile
from typing import Any, NamedTuple

from qmp import Monitor

PATIENCE = 200
VENDOR, DEVICE = 0x1AF4, 0x10F0
MEMORY_BARS = (2, 4)


class Entry(NamedTuple):
    physical: int
    flags: str  # U is the user's, and C and T are PCD and PWT, which are clear for write-back


def memory_bars(devices: list[Any]) -> list[range]:
    bars: list[range] = []
    for device in devices:
        bars += memory_bars(device.get("pci_bridge", {}).get("devices", []))
        if (device["id"]["vendor"], device["id"]["device"]) == (VENDOR, DEVICE):
            bars += [range(region["address"], region["address"] + region["size"])
                     for region in device["regions"] if region["bar"] in MEMORY_BARS]
    return bars


def device_entries(monitor: Monitor) -> list[Entry]:
    """The device's entries in the page tables of the CPU that has most, which runs the mapper."""
    bars = memory_bars(monitor.run("query-pci")[0]["devices"])
    most: list[Entry] = []
    for cpu in monitor.run("query-cpus-fast"):
        table = monitor.run("human-monitor-command",
                            {"command-line": "info tlb", "cpu-index": cpu["cpu-index"]})
        entries = [Entry(int(address, 16), flags)
                   for address, flags in re.findall(r": (\w+) (\S+)", table)]
        most = max(most, [entry for entry in entries if any(entry.physical in bar for bar in bars)],
                   key=len)
    return most


def observe(monitor: Monitor, pages: int) -> list[Entry]:
    # The guest may stop while the mapper is off its CPU.
    for _ in range(100):
        monitor.run("stop")
        entries = device_entries(monitor)
        monitor.run("cont")
        if len(entries) >= pages:
            break
    return entries


def main() -> None:
    accel_vm, mapper, *options = sys.argv[1:]
    # A device this small would fit below 4 GiB, where the MTRRs forbid caching.
    with tempfile.TemporaryDirectory() as directory, subprocess.Popen(
            [accel_vm, *options, "--timeout", str(PATIENCE), "--qmp", f"{directory}/qmp",
             "--device", "memory=34M", "--", mapper],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as guest:
        try:
            assert guest.stdout
            pages = int(guest.stdout.readline())
            entries = observe(Monitor(f"{directory}/qmp", PATIENCE), pages)
        finally:
            guest.terminate()

    user = [entry for entry in entries if "U" in entry.flags]
    kernel = [entry for entry in entries if "U" not in entry.flags]
    print("1..2")
    for number, (name, found, complete) in enumerate(
            [("userspace", user, len(user) == pages), ("the kernel", kernel, bool(kernel))], 1):
        wrong = [entry for entry in found if {"C", "T"} & set(entry.flags)]
        print(f"# {len(found)} entries, of which {len(wrong)} are of another type: {wrong[:1]}")
        print(f"{'ok' if complete and not wrong else 'not ok'} {number} {name} maps write-back")


main()
