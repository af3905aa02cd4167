# SPDX-License-Identifier: MIT
# What users may have stored. A file here is never changed or made again.

stripped = []
stripped_paths = []
foreach name, command : {
  'gnu': [find_program('riscv64-unknown-elf-objcopy'), '--strip-all'],
  'llvm': [find_program('llvm-objcopy-19'), '--strip-unneeded', '--strip-debug'],
}
  stripped += custom_target(input: 'files/program-format-4.elf', output: name + '-stripped.elf',
                            command: [command, '@INPUT@', '@OUTPUT@'])
  stripped_paths += '"@0@"'.format(stripped[-1].full_path())
endforeach

program = executable('programs', 'programs.c', stripped,
                     c_args: [path_macro.format('STORED_FILES',
                                                meson.current_source_dir() / 'files'),
                              '-DSTRIPPED_PROGRAMS=' + ','.join(stripped_paths)],
                     dependencies: [rig_kernels_dep, libaccel_dep])
backend_tests += {'name': 'programs', 'program': program}
