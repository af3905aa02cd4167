# SPDX-License-Identifier: MIT

core_dependencies = [uapi_dep, glib_dep, m_dep, threads_dep, llvm_dep]

core_sources = files(
  'isa/decode.c', 'state/code.c', 'state/context.c',
  'interpreter/atomic.c', 'interpreter/csr.c', 'interpreter/fpu.c', 'interpreter/interpret.c',
  'interpreter/softfloat.c', 'interpreter/watch.c',
  'translator/analysis/addresses.c', 'translator/analysis/liveness.c',
  'translator/analysis/region.c', 'translator/analysis/scopes.c', 'translator/analysis/search.c',
  'translator/analysis/strides.c',
  'translator/emission/checks.c', 'translator/emission/edges.c', 'translator/emission/emit.c',
  'translator/emission/float.c', 'translator/emission/integer.c', 'translator/emission/ir.c',
  'translator/emission/jumps.c', 'translator/emission/memory.c',
  'translator/emission/registers.c',
  'translator/emission/runtime.c', 'translator/jit.c', 'translator/translator.c', 'engine.c')
core_args = ['-ffp-contract=off', '-fno-math-errno']

core_library = static_library('rvaccel-core', core_sources, c_args: core_args, pic: true,
                              gnu_symbol_visibility: 'hidden', dependencies: core_dependencies)

core_dep = declare_dependency(link_with: core_library, include_directories: '.',
                              dependencies: [uapi_dep, glib_dep, threads_dep])
