# SPDX-License-Identifier: MIT

bench_programs = []
foreach name, source : {'bench_program': 'kernels.c', 'nbody_program': 'nbody_kernel.c',
                        'fairness_program': 'fairness_kernels.c'}
  bench_programs += custom_target(input: source, output: name + '.o', depfile: name + '.d',
                                  command: accel_cc_command + ['--embed'])
endforeach

accel_bench = executable('accel-bench', 'fairness.c', 'main.c', 'memcpy.c', 'nbody.c', 'report.c',
                         'rows.c', 'tiles.c', 'warm_up.c', '../../examples/il/gravity.c',
                         bench_programs,
                         dependencies: [libaccel_dep, libaccel_il_dep, glib_dep, m_dep],
                         install: true)
