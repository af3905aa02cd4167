# SPDX-License-Identifier: MIT

bench_program = custom_target(input: 'kernels.c', output: 'bench_program.o',
                              depfile: 'bench_program.d', command: accel_cc_command + ['--embed'])

accel_bench = executable('accel-bench', 'main.c', 'memcpy.c', 'report.c', 'rows.c', 'tiles.c',
                         bench_program, dependencies: [libaccel_dep, glib_dep], install: true)
