# SPDX-License-Identifier: MIT

sequence_kernels = custom_target(input: 'kernels.c', output: 'kernels.elf', depfile: 'kernels.d',
                                 command: accel_cc_command)

foreach name : ['describing', 'driving', 'endless', 'faults', 'pointers', 'random']
  program = executable(name, name + '.c',
                       c_args: ['-Wno-missing-field-initializers', '-Wno-sign-compare',
                                '-DKERNELS_PATH="@0@"'.format(sequence_kernels.full_path())],
                       dependencies: [harness_dep, libaccel_dep, uapi_dep])
  # With one host thread, only preemption lets other work finish.
  backend_tests += {'suite': 'sequences', 'name': name, 'program': program,
                    'depends': sequence_kernels, 'devices': name == 'endless' ? ['threads=1'] : []}
endforeach
