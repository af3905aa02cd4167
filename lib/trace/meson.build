# SPDX-License-Identifier: MIT

trace_sources = files(
  'calls.c',
  'clock.c',
  'file.c',
  'functions.c',
  'log.c',
  'profile.c',
  'recording.c',
  'slices.c',
  'text.c',
  'tracer.c',
  'work.c',
)
