# SPDX-License-Identifier: MIT

emu_sources = files('arena.c', 'config.c', 'device.c', 'file.c', 'memory.c', 'module.c', 'queue.c',
                    'submit.c', 'threads.c', 'timeline.c', 'vm.c', 'wrap.c',
                    '../../kernel/shared/rvaccel_args.c', '../../kernel/shared/rvaccel_op.c',
                    '../../kernel/shared/rvaccel_page_table.c')

# The module has its own LLVM, C++ runtime and GLib, with no dynamic symbols. So it neither uses the
# program's, of whatever version, nor shares their state.
emu_dep = declare_dependency(
  link_args: [run_command(llvm_config, '--link-static', '--ldflags', '--libs', 'orcjit', 'native',
                          'passes', check: true).stdout().split(),
              '-l:libstdc++.a', '-static-libgcc', '-Wl,--exclude-libs=ALL,--gc-sections',
              '-Wl,--wrap=__cxa_atexit,--wrap=dlopen,--wrap=dlsym,--wrap=dlclose'],
  dependencies: [dependency('glib-2.0', static: true, include_type: 'system'),
                 dependency('zlib'), dependency('libzstd'), uapi_dep, m_dep, threads_dep,
                 llvm_dep.partial_dependency(compile_args: true),
                 libdrm_dep.partial_dependency(compile_args: true, includes: true)],
  include_directories: ['../accel', '../accel/include', '../../kernel', '../../qemu-device/core',
                        '../../qemu-device/model'])
