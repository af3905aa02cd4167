# SPDX-License-Identifier: MIT

trace_sources = files(
  'calls.c', 'clock.c', 'file.c', 'log.c', 'slices.c', 'tracer.c', 'work.c',
)
