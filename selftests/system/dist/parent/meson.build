# SPDX-License-Identifier: MIT
# A project that has rvaccel as a subproject.

project('parent', 'c', default_options: ['c_std=c11'])

libaccel = dependency('libaccel')
accel_cc = find_program('accel-cc')

kernel = custom_target(input: 'first-program/kernel.c', output: 'kernel.elf', depfile: 'kernel.d',
                       command: [accel_cc, '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
host = executable('host', 'first-program/host.c', dependencies: libaccel)
test('first-program', host, args: kernel, env: {'ACCEL_BACKEND': 'emu'}, timeout: 600)
