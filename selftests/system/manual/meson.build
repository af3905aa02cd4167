# SPDX-License-Identifier: MIT

# All of these run on the host, and need accel-vm.
if not have_guest
  subdir_done()
endif

test('pages', executable('pages', 'pages.c', dependencies: tools_test_dep),
     depends: [accel_bench, accel_cc, accel_vm, accelctl], suite: 'manual', protocol: 'tap',
     timeout: 120)

test('tutorial', executable('tutorial', 'tutorial.c', dependencies: tools_test_dep),
     env: {'ACCEL_BACKEND': 'emu'}, depends: [accel_cc, accel_vm, libaccel, libaccel_emu],
     suite: 'manual', protocol: 'tap', timeout: 300)

slow_manual_test = {'suite': ['manual', 'slow'], 'protocol': 'tap', 'timeout': 3600}
test('ci', executable('ci', 'ci.c', dependencies: tools_test_dep,
                      c_args: '-DBUILD_ROOT="@0@"'.format(meson.global_build_root())),
     kwargs: slow_manual_test)
test('extension', files('extension.sh'), kwargs: slow_manual_test)
test('html', files('html.sh'), kwargs: slow_manual_test)
