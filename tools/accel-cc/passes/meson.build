# SPDX-License-Identifier: MIT

accel_cc_passes = shared_module(
  'passes', 'arguments.cpp', 'atomics.cpp', 'backend.cpp', 'calls.cpp', 'compile.cpp',
  'convergence.cpp', 'entries.cpp', 'errors.cpp', 'indices.cpp', 'initialisers.cpp', 'inputs.cpp',
  'joins.cpp', 'modules.cpp', 'names.cpp', 'polling.cpp', 'shared_memory.cpp', 'signatures.cpp',
  'stacks.cpp', 'types.cpp',
  'loops/block.cpp', 'loops/convert.cpp', 'loops/obstacles.cpp', 'loops/private_memory.cpp',
  'loops/regions.cpp', 'loops/segments.cpp', 'loops/slots.cpp', 'loops/thread_loops.cpp',
  'loops/uniformity.cpp', 'loops/values.cpp', 'loops/waits.cpp',
  name_prefix: '',
  cpp_pch: 'pch/llvm.h',
  # Debian's LLVM has no assertions, and its headers must agree with it.
  cpp_args: ['-idirafter', device_include, '-DNDEBUG', '-Wno-unused-parameter'],
  # Nearly all of its time goes in LLVM's own code, and more would double the time to build it.
  override_options: ['cpp_std=gnu++17', 'cpp_eh=none', 'optimization=1', 'debug=false',
                     'b_lundef=true', 'b_sanitize=none'],
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: [uapi_dep, llvm_dep],
  install: true, install_dir: tools_dir / 'passes')
