# SPDX-License-Identifier: MIT

workload_sources = files(
  'workloads/dispatch.c', 'workloads/doubles.c', 'workloads/floats.c', 'workloads/hashing.c',
  'workloads/pointers.c', 'workloads/recursion.c', 'workloads/sorting.c', 'workloads/strings.c')
workload_headers = files('workloads/suite.h', 'workloads/workloads.h')
bench_warnings = ['-Wall', '-Wextra', get_option('werror') ? '-Werror' : []]

bench_programs = []
foreach source : ['blocks.cpp', 'client.c', 'fairness.c', 'nbody.c', 'reload.c', 'tiles.c']
  name = fs.stem(source)
  bench_programs += custom_target(input: 'kernels' / source, output: name + '_program.o',
                                  depfile: name + '.d', command: accel_cc_command + ['--embed'])
endforeach
bench_programs += custom_target(
  input: ['kernels/suite.c', workload_sources], output: 'suite_program.o',
  depend_files: workload_headers,
  command: [accel_cc, bench_warnings, '--embed', '@INPUT@', '-o', '@OUTPUT@'])

# The host's baselines come from the device's compiler, whatever builds the rest.
native_baselines = custom_target(
  input: ['probes/saxpy_native.c', workload_sources], output: 'native.o',
  depend_files: [workload_headers, 'probes/saxpy_native.h'],
  command: [clang, '-O2', '-fno-vectorize', '-fno-slp-vectorize', '-fPIE', bench_warnings, '-r',
            '@INPUT@', '-o', '@OUTPUT@'])

riscv_peer = custom_target(
  input: ['peers/riscv.c', workload_sources], output: 'accel-bench-riscv',
  depend_files: workload_headers,
  command: [clang, device_flags, bench_warnings, '-nostdlib', '-static', '-fuse-ld=lld',
            '--ld-path=' + lld.full_path(), '@INPUT@', device_libc, libgcc, '-o', '@OUTPUT@'],
  build_by_default: true)

opencl_source = custom_target(
  input: 'kernels/blocks.cpp', output: 'blocks.cl', depfile: 'blocks.cl.d',
  command: [clang, '-x', 'cl', '-cl-no-stdinc', '-E', '-P', '-MD', '-MF', '@DEPFILE@', '@INPUT@',
            '-o', '@OUTPUT@'])

# Only tools/dev bench asks for this, so nothing else needs OpenCL.
executable('accel-bench-opencl', 'peers/opencl.c', 'probes/problems.c', link_args: '-lOpenCL',
           link_depends: opencl_source, dependencies: [tools_common_dep, m_dep],
           build_by_default: false)

accel_bench = executable(
  'accel-bench', 'guest.c', 'host_load.c', 'main.c', 'peer.c', 'plan.c', 'report.c', 'rows.c',
  'probes/blocks.c', 'probes/builds.c', 'probes/client.c', 'probes/copies.c', 'probes/problems.c',
  'probes/cache_miss.c', 'probes/fairness.c', 'probes/footprint.c', 'probes/latency.c',
  'probes/memcpy.c', 'probes/mixed_launches.c', 'probes/nbody.c', 'probes/reload.c', 'probes/saxpy.c',
  'probes/scaling.c', 'probes/system_calls.c', 'probes/tiles.c', 'probes/timing.c',
  'probes/tracing.c', 'probes/workloads.c', bench_programs, native_baselines,
  dependencies: [libaccel_dep, libaccel_il_dep, uapi_dep, json_dep, m_dep, zlib_dep,
                 libdrm_dep.partial_dependency(compile_args: true, includes: true)],
  kwargs: install_tool)
