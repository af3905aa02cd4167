# SPDX-License-Identifier: MIT
# What users may have stored. A file here is never changed or made again.

stored_files = meson.current_source_dir() / 'files'
stripped_programs = []
stripped_paths = []
foreach name, command : {
  'gnu': [find_program('riscv64-unknown-elf-objcopy'), '--strip-all'],
  'llvm': [find_program('llvm-objcopy-19'), '--strip-unneeded', '--strip-debug'],
}
  stripped = custom_target(input: 'files/program-0.3.elf', output: name + '-stripped.elf',
                           command: [command, '@INPUT@', '@OUTPUT@'])
  stripped_programs += stripped
  stripped_paths += '"@0@"'.format(stripped.full_path())
endforeach

backend_tests += {
  'suite': 'stored',
  'name': 'programs',
  'program': executable('programs', 'programs.c',
                        c_args: [lib_test_args, '-DSTORED_FILES="@0@"'.format(stored_files),
                                 '-DSTRIPPED_PROGRAMS=' + ','.join(stripped_paths)],
                        dependencies: [tools_test_dep, libaccel_dep]),
  'depends': [lib_test_programs, stripped_programs],
}
