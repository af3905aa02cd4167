# SPDX-License-Identifier: MIT

core_dependencies = [uapi_dep, glib_dep, m_dep, threads_dep, llvm_dep]

core_sources = files(
  'context.c', 'decode.c', 'engine.c', 'run.c',
  'atomic.c', 'csr.c', 'fpu.c', 'interpret.c', 'softfloat.c', 'watch.c',
  'addresses.c', 'handling.c', 'liveness.c', 'region.c', 'scopes.c', 'search.c', 'special.c',
  'strides.c',
  'emit.c', 'emit_check.c', 'emit_edge.c', 'emit_float.c', 'emit_integer.c', 'emit_jump.c',
  'emit_memory.c', 'emit_register.c', 'emit_special.c',
  'ir.c', 'jit.c', 'runtime.c', 'translator.c')
core_args = ['-ffp-contract=off', '-fno-math-errno']

core_library = static_library('rvaccel-core', core_sources, c_args: core_args, pic: true,
                              gnu_symbol_visibility: 'hidden', dependencies: core_dependencies)

core_dep = declare_dependency(link_with: core_library, include_directories: '.',
                              dependencies: [uapi_dep, glib_dep, threads_dep])
