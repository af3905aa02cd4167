# SPDX-License-Identifier: MIT

foreach name : ['cache', 'runner']
  test(name, executable(name, name + '.c', dependencies: harness_dep), kwargs: plain_test)
endforeach

test('layers', find_program('layers.py'), args: files('../../../tools/check-layers'),
     env: python_env, kwargs: plain_test)

wrong_results = shared_module('wrong-results', 'wrong_results.c',
                              dependencies: libaccel_dep.partial_dependency(includes: true,
                                                                            sources: true))

# On the host for both backends, since it starts its own guest.
bench_test = executable('accel-bench-test', 'accel-bench.c', dependencies: harness_dep,
                        link_depends: [accel_bench, riscv_peer, wrong_results],
                        c_args: [path_macro.format('ACCEL_BENCH', accel_bench.full_path()),
                                 path_macro.format('WRONG_RESULTS', wrong_results.full_path())])
test('accel-bench.emu', bench_test, kwargs: emu_test)

if not have_guest
  subdir_done()
endif

# The other cases are about the host's side, which is the same for both backends.
test('accel-bench.drm', bench_test, args: ['-t', 'table_has_the_chosen_rows'],
     env: {'ACCEL_BACKEND': 'drm'}, kwargs: tools_test)

test('accel-vm', executable('accel-vm-test', 'accel-vm.c', dependencies: harness_dep),
     kwargs: tools_test)

foreach name, boot : {'guest': [], 'modprobe': two_devices_boot}
  test(name, accel_vm, args: [boot, '--', executable(name, name + '.c', dependencies: harness_dep)],
       kwargs: plain_test)
endforeach
