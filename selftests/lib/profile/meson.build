# SPDX-License-Identifier: MIT

profile_kernels = custom_target(input: ['kernels.c', 'counted.S'], output: 'kernels.elf',
                                depend_files: 'protocol.h',
                                command: [accel_cc, '-Wall', '-Wextra', '@INPUT@', '-o', '@OUTPUT@'])
profile_test_args = ['-Wno-missing-field-initializers', '-Wno-sign-compare',
                     '-DKERNELS_PATH="@0@"'.format(profile_kernels.full_path())]

backend_tests += {'suite': 'profile', 'name': 'figures', 'depends': profile_kernels,
                  'program': executable('figures', 'figures.c', c_args: profile_test_args,
                                        dependencies: [harness_dep, libaccel_dep])}

traced = executable('traced', 'traced.c', c_args: profile_test_args,
                    dependencies: [libaccel_dep, uapi_dep, threads_dep, zlib_dep])
backend_tests += {'suite': 'profile', 'name': 'timeline', 'program': files('timeline.py'),
                  'args': [traced], 'depends': [traced, profile_kernels]}

if have_guest
  test('old-driver.drm', accel_vm, suite: 'profile', protocol: 'tap', timeout: 300,
       args: ['--', executable('old-driver', 'old_driver.c', c_args: profile_test_args,
                               dependencies: [harness_dep, libaccel_dep, uapi_dep, libdrm_dep],
                               export_dynamic: true)])
endif
