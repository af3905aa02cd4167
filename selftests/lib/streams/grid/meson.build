# SPDX-License-Identifier: MIT

grid_kernels = custom_target(input: ['kernels.c', 'cuda.cpp'], output: 'kernels.elf',
                             depfile: 'kernels.d', command: accel_cc_command)

foreach name : ['blocks', 'warps']
  program = executable(name, name + '.c', include_directories: '../../lib',
                       c_args: ['-Wno-missing-field-initializers', '-Wno-sign-compare',
                                '-DKERNELS_PATH="@0@"'.format(grid_kernels.full_path())],
                       dependencies: [harness_dep, libaccel_dep])
  backend_tests += {'suite': 'streams', 'name': 'grid-' + name, 'program': program,
                    'depends': grid_kernels}
  # These kernels are too short to become hot, and threads must switch in translated code too.
  test('grid-' + name + '-translated.emu', program, depends: [grid_kernels, libaccel_emu],
       env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': 'engine=translator'},
       suite: 'streams', protocol: 'tap', timeout: 300)
endforeach
