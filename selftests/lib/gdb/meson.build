# SPDX-License-Identifier: MIT

gdb_programs = [
  custom_target(input: 'kernels.c', output: 'kernels.elf', depfile: 'kernels.d',
                command: accel_cc_command + ['-g', '-O0', '-Wno-unused-parameter']),
  custom_target(input: 'later.cpp', output: 'later <&>.elf', depfile: 'later.d',
                command: accel_cc_command + ['-g']),
]
gdb_host = executable('host', 'host.c', dependencies: libaccel_dep)
gdb_test = {'suite': 'gdb', 'protocol': 'tap', 'timeout': 600, 'depends': libaccel_modules}

test('sessions.emu', find_program('sessions.py'), args: [gdb_host, gdb_programs],
     env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''}, kwargs: gdb_test)
if have_guest
  test('sessions.drm', find_program('sessions.py'), args: [gdb_host, gdb_programs, accel_vm],
       env: {'TEST_TAKES_VM_OPTIONS': '1'}, kwargs: gdb_test)
endif
