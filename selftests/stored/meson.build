# SPDX-License-Identifier: MIT
# What users may have stored. A file here is never changed or made again.

stored_files = meson.current_source_dir() / 'files'

backend_tests += {
  'suite': 'stored',
  'name': 'programs',
  'program': executable('programs', 'programs.c',
                        c_args: [lib_test_args, '-DSTORED_FILES="@0@"'.format(stored_files)],
                        dependencies: [tools_test_dep, libaccel_dep]),
  'depends': lib_test_programs,
}
