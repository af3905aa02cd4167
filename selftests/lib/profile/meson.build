# SPDX-License-Identifier: MIT

kernels = custom_target(input: ['kernels.c', 'counted.S'], output: 'kernels.elf',
                        depend_files: 'protocol.h',
                        command: [accel_cc, '-Wall', '-Wextra', '@INPUT@', '-o', '@OUTPUT@'])
profile_dep = declare_dependency(
  compile_args: path_macro.format('KERNELS_PATH', kernels.full_path()), sources: kernels,
  dependencies: [rig_dep, libaccel_dep])

backend_tests += {'name': 'figures',
                  'program': executable('figures', 'figures.c', dependencies: profile_dep)}
plugin = shared_module('plugin', 'plugin.c', dependencies: libaccel_dep)
traced = executable('traced', 'traced.c', dependencies: [profile_dep, zlib_dep],
                    c_args: path_macro.format('PLUGIN', plugin.full_path()), link_depends: plugin)
backend_tests += {'name': 'timeline', 'program': files('timeline.py'), 'env': python_env,
                  'args': traced}

if have_guest
  test('old-driver.drm', accel_vm, kwargs: tools_test,
       args: ['--', executable('old-driver', 'old_driver.c', export_dynamic: true,
                               dependencies: [profile_dep, libdrm_dep])])
endif
