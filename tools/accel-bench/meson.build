# SPDX-License-Identifier: MIT

workload_sources = files(
  'workloads/dispatch.c', 'workloads/doubles.c', 'workloads/floats.c', 'workloads/hashing.c',
  'workloads/pointers.c', 'workloads/recursion.c', 'workloads/sorting.c', 'workloads/strings.c')
workload_headers = files('suite.h', 'workloads/workloads.h')
bench_warnings = ['-Wall', '-Wextra', get_option('werror') ? '-Werror' : []]

bench_programs = []
foreach name, source : {'bench_program': 'kernels.c', 'nbody_program': 'nbody_kernel.c',
                        'fairness_program': 'fairness_kernels.c',
                        'reload_program': 'reload_kernel.c',
                        'small_program': 'small_kernels.c'}
  bench_programs += custom_target(input: source, output: name + '.o', depfile: name + '.d',
                                  command: accel_cc_command + ['--embed'])
endforeach
bench_programs += custom_target(
  input: ['suite_kernel.c', workload_sources], output: 'suite_program.o',
  depend_files: workload_headers,
  command: [accel_cc, bench_warnings, '--embed', '@INPUT@', '-o', '@OUTPUT@'])

# The host's baselines come from the device's compiler, whatever builds the rest.
native_baselines = custom_target(
  input: ['saxpy_native.c', workload_sources], output: 'native.o',
  depend_files: [workload_headers, 'saxpy_native.h'],
  command: [clang, '-O2', '-fno-vectorize', '-fno-slp-vectorize', '-fPIE', bench_warnings, '-r',
            '@INPUT@', '-o', '@OUTPUT@'])

riscv_peer = custom_target(
  input: ['peers/riscv.c', workload_sources], output: 'accel-bench-riscv',
  depend_files: workload_headers,
  command: [clang, device_flags, bench_warnings, '-nostdlib', '-static', '-fuse-ld=lld',
            '--ld-path=' + lld.full_path(), '@INPUT@', device_libc, libgcc, '-o', '@OUTPUT@'],
  build_by_default: true)

# Only tools/dev bench asks for this, so nothing else needs OpenCL.
executable('accel-bench-opencl', 'peers/opencl.c', 'algorithms.c', link_args: '-lOpenCL',
           dependencies: glib_dep, build_by_default: false)

accel_bench = executable(
  'accel-bench', 'algorithms.c', 'blocks.c', 'busy.c', 'client.c', 'copies.c', 'fairness.c',
  'footprint.c', 'guest.c', 'latency.c', 'main.c', 'memcpy.c', 'mixes.c',
  'nbody.c', 'observed.c', 'peer.c',
  'plan.c', 'report.c', 'rows.c', 'saxpy.c', 'scaling.c', 'system_calls.c', 'tiles.c', 'warm_up.c',
  'workloads.c', 'reload.c', '../../examples/il/gravity.c', bench_programs, native_baselines,
  dependencies: [libaccel_dep, libaccel_il_dep, uapi_dep, glib_dep, m_dep, zlib_dep,
                 libdrm_dep.partial_dependency(compile_args: true, includes: true)],
  kwargs: install_tool)
