# SPDX-License-Identifier: MIT

core_dependencies = [uapi_dep, glib_dep, m_dep, threads_dep, llvm_dep]

core_library = static_library(
  'rvaccel-core',
  'atomic.c', 'context.c', 'csr.c', 'decode.c', 'engine.c', 'fpu.c', 'interpret.c', 'run.c',
  'softfloat.c',
  c_args: ['-ffp-contract=off', '-fno-math-errno'],
  gnu_symbol_visibility: 'hidden',
  pic: true,
  dependencies: core_dependencies)

core_dep = declare_dependency(link_with: core_library, include_directories: '.',
                              dependencies: [uapi_dep, glib_dep, threads_dep])
