# SPDX-License-Identifier: MIT

# Loading all of libLLVM.so would add a third to the time of a small build.
llvm_parts = run_command(llvm_config, '--link-static', '--ldflags', '--libs', 'bitwriter',
                         'irreader', 'linker', 'passes', 'riscvasmparser', 'riscvcodegen',
                         check: true).stdout().split()

accel_cc_passes = shared_module(
  'passes', 'arguments.cpp', 'atomics.cpp', 'backend.cpp', 'calls.cpp', 'compile.cpp',
  'convergence.cpp', 'entries.cpp', 'errors.cpp', 'indices.cpp', 'initialisers.cpp', 'inputs.cpp',
  'joins.cpp', 'modules.cpp', 'names.cpp', 'polling.cpp', 'shared_memory.cpp', 'signatures.cpp',
  'stacks.cpp', 'types.cpp', 'bfloat.cpp',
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
  link_args: [llvm_parts, '-Wl,--exclude-libs=ALL,--gc-sections,--strip-debug'],
  dependencies: [uapi_dep, llvm_dep.partial_dependency(compile_args: true), dependency('zlib'),
                 dependency('libzstd')],
  install: true, install_dir: tools_dir / 'passes')
