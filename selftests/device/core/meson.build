# SPDX-License-Identifier: MIT

riscv_cc = [
  clang, '--target=riscv64-unknown-elf', '-march=rv64gc', '-mabi=lp64d', '-mcmodel=medany', '-O2',
  '-ffp-contract=off', '-Wall', '-Werror', '-isystem', picolibc_include,
  '-I', meson.project_source_root() / 'uapi', '-nostdlib', '-static',
  '--ld-path=' + lld.full_path(), '-o', '@OUTPUT@',
]
riscv_libraries = [picolibc_lib / 'libc.a', libgcc]

oracle_guest = custom_target(input: 'oracle_guest.c', output: 'oracle-guest',
                             depend_files: 'layout.h',
                             command: [riscv_cc, '-Wl,--image-base=0x17c7c00000', '@INPUT@',
                                       riscv_libraries])
workloads_image = custom_target(input: ['workloads.ld', 'workloads_guest.c', 'workloads.c'],
                                output: 'workloads.bin',
                                depend_files: 'workloads.h',
                                command: [riscv_cc, '-Wl,--oformat=binary,--gc-sections',
                                          '-T', '@INPUT@', riscv_libraries])

core_test_args = [
  '-ffp-contract=off',
  '-DORACLE_GUEST="@0@"'.format(oracle_guest.full_path()),
  '-DWORKLOADS_IMAGE="@0@"'.format(workloads_image.full_path()),
]
core_test_library = static_library('core-test',
                                   'compare.c', 'generate.c', 'machine.c', 'programs.c',
                                   'workloads.c',
                                   c_args: core_test_args, dependencies: core_dep)

foreach name : ['isa', 'streams', 'compiled', 'engine', 'limits']
  test(name,
       executable(name, name + '.c', c_args: core_test_args, link_with: core_test_library,
                  dependencies: [harness_dep, core_dep, m_dep]),
       depends: [oracle_guest, workloads_image], suite: 'core', protocol: 'tap', timeout: 300)
endforeach
