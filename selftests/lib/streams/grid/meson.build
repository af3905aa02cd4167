# SPDX-License-Identifier: MIT

kernels = custom_target(input: ['kernels.c', 'cuda.cpp'], output: 'kernels.elf',
                        depfile: 'kernels.d', command: accel_cc_command)
kernels_on_stacks = custom_target(input: ['kernels.c', 'cuda.cpp'], output: 'stacks.elf',
                                  depfile: 'stacks.d',
                                  command: accel_cc_command + ['-fno-block-loops'])

foreach name : ['blocks', 'warps']
  program = executable(name, name + '.c', kernels, dependencies: [rig_dep, libaccel_dep],
                       c_args: path_macro.format('KERNELS_PATH', kernels.full_path()))
  backend_tests += {'name': 'grid-' + name, 'program': program}
  on_stacks = executable(name + '-stacks', name + '.c', kernels_on_stacks,
                         dependencies: [rig_dep, libaccel_dep],
                         c_args: path_macro.format('KERNELS_PATH', kernels_on_stacks.full_path()))
  test('grid-' + name + '-stacks.emu', on_stacks, kwargs: emu_test)

  # These kernels are too short to become hot, and threads must switch in translated code too.
  foreach suffix, each : {'': program, '-stacks': on_stacks}
    test('grid-' + name + suffix + '-translated.emu', each,
         env: emu_env + {'ACCEL_EMU_DEVICES': 'engine=translator'}, kwargs: tools_test + slow)
  endforeach
endforeach
