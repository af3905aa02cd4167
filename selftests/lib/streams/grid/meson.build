# SPDX-License-Identifier: MIT

kernels = custom_target(input: ['kernels.c', 'cuda.cpp'], output: 'kernels.elf',
                        depfile: 'kernels.d', command: accel_cc_command)

foreach name : ['blocks', 'warps']
  program = executable(name, name + '.c', kernels, dependencies: [rig_dep, libaccel_dep],
                       c_args: path_macro.format('KERNELS_PATH', kernels.full_path()))
  backend_tests += {'name': 'grid-' + name, 'program': program}
  # These kernels are too short to become hot, and threads must switch in translated code too.
  test('grid-' + name + '-translated.emu', program,
       env: emu_env + {'ACCEL_EMU_DEVICES': 'engine=translator'},
       kwargs: tools_test + slow)
endforeach
