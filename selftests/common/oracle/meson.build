# SPDX-License-Identifier: MIT
# A core by itself, random programs for it, and qemu-riscv64 to compare it with.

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
oracle_sources = files('compare.c', 'generate.c', 'machine.c', 'programs.c')
oracle_args = ['-ffp-contract=off', path_macro.format('ORACLE_GUEST', oracle_guest.full_path())]
oracle_dep = declare_dependency(
  compile_args: oracle_args, include_directories: '.',
  link_with: static_library('oracle', oracle_sources, oracle_guest, c_args: oracle_args,
                            dependencies: core_dep),
  dependencies: core_dep)
