# SPDX-License-Identifier: MIT

cc_test_dep = declare_dependency(
  link_with: static_library('program', 'program.c',
                            dependencies: [tools_test_dep, uapi_dep, libelf_dep]),
  dependencies: [tools_test_dep, uapi_dep, libelf_dep])

foreach name : ['errors', 'notes', 'options']
  test(name, executable(name, name + '.c', dependencies: cc_test_dep),
       depends: accel_cc, suite: 'cc', protocol: 'tap', timeout: 300)
endforeach
