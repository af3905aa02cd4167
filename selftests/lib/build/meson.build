# SPDX-License-Identifier: MIT

build_once = executable('build-once', 'build-once.c', dependencies: libaccel_dep)
build_test_dep = declare_dependency(
  compile_args: ['-DBUILD_ONCE="@0@"'.format(build_once.full_path()),
                 '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
                 '-DLLVM_AR="@0@"'.format(llvm_ar.full_path()), '-Wno-sign-compare'],
  dependencies: [tools_test_dep, libaccel_dep, threads_dep])

foreach name : ['cache', 'compile', 'keeping']
  test(name, executable(name, name + '.c', dependencies: build_test_dep),
       depends: [accel_cc, build_once, libaccel_emu], suite: 'build', protocol: 'tap',
       timeout: 600)
endforeach

backend_tests += {
  'suite': 'build',
  'name': 'running',
  'program': executable('running', 'running.c', c_args: lib_test_args,
                        dependencies: build_test_dep),
}

if have_guest
  test('guests', executable('guests', 'guests.c', dependencies: build_test_dep),
       depends: [accel_cc, accel_vm, build_once], suite: 'build', protocol: 'tap', timeout: 300)
endif
