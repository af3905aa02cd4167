# SPDX-License-Identifier: MIT
# A client of the driver that uses only raw ioctls.

client_kernels = custom_target(input: 'kernels.S', kwargs: raw_program)
client_needs = [harness_dep, libdrm_dep.partial_dependency(compile_args: true, includes: true)]
client_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library('client', 'client.c', 'sharing.c', 'sleep.c', 'system.c',
                            client_kernels,
                            c_args: path_macro.format('CLIENT_KERNELS', client_kernels.full_path()),
                            dependencies: client_needs),
  dependencies: client_needs)
