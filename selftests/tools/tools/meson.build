# SPDX-License-Identifier: MIT

tools_test_dep = declare_dependency(
  compile_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
                 '-Wno-missing-field-initializers'],
  link_with: static_library('process', 'process.c', dependencies: glib_dep),
  dependencies: [harness_dep, glib_dep])

foreach name : ['cache', 'runner']
  test(name, executable(name, name + '.c', dependencies: tools_test_dep),
       suite: 'tools', protocol: 'tap', timeout: 120)
endforeach

wrong_results = shared_module('wrong-results', 'wrong_results.c',
                              dependencies: libaccel_dep.partial_dependency(includes: true,
                                                                            sources: true))

# On the host for both backends, since it starts its own guest.
bench_test = executable('accel-bench-test', 'accel-bench.c', dependencies: tools_test_dep,
                        c_args: ['-DACCEL_BENCH="@0@"'.format(accel_bench.full_path()),
                                 '-DWRONG_RESULTS="@0@"'.format(wrong_results.full_path())])
test('accel-bench.emu', bench_test, env: {'ACCEL_BACKEND': 'emu'},
     depends: [accel_bench, riscv_peer, libaccel_modules, wrong_results], suite: 'tools',
     protocol: 'tap', timeout: 300)

if not have_guest
  subdir_done()
endif

# The other cases are about the host's side, which is the same for both backends.
test('accel-bench.drm', bench_test, args: ['-t', 'table_has_the_chosen_rows'],
     env: {'ACCEL_BACKEND': 'drm'}, depends: [accel_bench, riscv_peer, accel_vm],
     suite: 'tools', protocol: 'tap', timeout: 300)

test('accel-vm', executable('accel-vm-test', 'accel-vm.c', dependencies: tools_test_dep),
     depends: accel_vm, suite: 'tools', protocol: 'tap', timeout: 600)

foreach name, options : {'guest': [], 'modprobe': ['--root']}
  test(name, accel_vm,
       args: [options, '--', executable(name, name + '.c', dependencies: tools_test_dep)],
       suite: 'tools', protocol: 'tap', timeout: 120)
endforeach
