# SPDX-License-Identifier: MIT

debug_sources = files(
  'connection.c', 'control.c', 'debuggee.c', 'hooks.c', 'inspect.c', 'packet.c',
  'server.c', 'target.c', 'xfer.c',
)
