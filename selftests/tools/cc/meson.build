# SPDX-License-Identifier: MIT

cc_test_dep = declare_dependency(
  link_with: static_library('program', 'program.c',
                            dependencies: [tools_test_dep, uapi_dep, libelf_dep]),
  dependencies: [tools_test_dep, uapi_dep, libelf_dep])

foreach name : ['errors', 'notes', 'options']
  test(name, executable(name, name + '.c', dependencies: cc_test_dep,
                        c_args: '-DCLANG="@0@"'.format(clang.full_path())),
       depends: accel_cc, suite: 'cc', protocol: 'tap', timeout: 300)
endforeach

test('stripping',
     executable('stripping', 'stripping.c', dependencies: [cc_test_dep, libaccel_dep],
                c_args: '-DSTRIP="@0@"'.format(find_program('riscv64-unknown-elf-strip').full_path())),
     depends: [accel_cc, libaccel_emu], suite: 'cc', protocol: 'tap', timeout: 300)
