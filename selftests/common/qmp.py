# SPDX-License-Identifier: MIT
"""A client of QEMU's monitor, on the socket of accel-vm --qmp."""

import json
import socket
from typing import Any


class Monitor:
    def __init__(self, path: str, timeout: int) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(timeout)
        connection.connect(path)
        self.stream = connection.makefile("rw")
        self.events: dict[str, dict[str, Any]] = {}
        self.run("qmp_capabilities")

    def receive(self) -> dict[str, Any]:
        line = self.stream.readline()
        assert line, "QEMU has ended"
        message: dict[str, Any] = json.loads(line)
        if "event" in message:
            self.events[message["event"]] = message.get("data", {})
        return message

    def run(self, command: str, arguments: dict[str, Any] | None = None) -> Any:
        print(json.dumps({"execute": command, "arguments": arguments or {}}), file=self.stream,
              flush=True)
        while "return" not in (message := self.receive()):
            assert "error" not in message, f"{command}: {message}"
        return message["return"]

    def await_event(self, name: str) -> dict[str, Any]:
        while name not in self.events:
            self.receive()
        return self.events.pop(name)
