# SPDX-License-Identifier: MIT

workloads_image = custom_target(input: ['workloads.ld', 'workloads_guest.c', 'workloads.c'],
                                output: 'workloads.bin', depend_files: 'workloads.h',
                                command: [riscv_cc, '-Wl,--oformat=binary,--gc-sections',
                                          '-T', '@INPUT@', riscv_libraries])

foreach name : ['isa', 'streams', 'compiled', 'engine', 'limits']
  test(name,
       executable(name, name + '.c', name == 'compiled' ? ['workloads.c', workloads_image] : [],
                  c_args: path_macro.format('WORKLOADS_IMAGE', workloads_image.full_path()),
                  dependencies: [harness_dep, oracle_dep]),
       kwargs: plain_test)
endforeach
