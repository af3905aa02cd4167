# SPDX-License-Identifier: MIT

gdb_programs = [
  custom_target(input: 'kernels.c', output: 'kernels.elf', depfile: 'kernels.d',
                command: accel_cc_command + ['-g', '-O0', '-Wno-unused-parameter']),
  custom_target(input: 'later.cpp', output: 'later <&>.elf', depfile: 'later.d',
                command: accel_cc_command + ['-g']),
]
gdb_host = executable('host', 'host.c', dependencies: libaccel_dep)

test('sessions.emu', files('sessions.py'), args: [gdb_host, gdb_programs],
     env: python_env + emu_env, kwargs: tools_test)
if have_guest
  test('sessions.drm', files('sessions.py'), args: [gdb_host, gdb_programs, accel_vm],
       env: python_env + {'TEST_TAKES_VM_OPTIONS': '1'}, kwargs: tools_test)
endif
