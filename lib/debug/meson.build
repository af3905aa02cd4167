# SPDX-License-Identifier: MIT

debug_sources = files(
  'control.c', 'debuggee.c', 'documents.c', 'hooks.c', 'inspect.c', 'link.c', 'packet.c',
  'server.c', 'target.c',
)
