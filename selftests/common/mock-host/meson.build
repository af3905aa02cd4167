# SPDX-License-Identifier: MIT
# The model on a mock host, with a small driver.

mock_host_kernels = custom_target(input: 'kernels.S', kwargs: raw_program)
mock_host_sources = files('driver.c', 'host.c')
mock_host_args = path_macro.format('KERNELS', mock_host_kernels.full_path())
mock_host_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library('mock-host', mock_host_sources, mock_host_kernels,
                            c_args: mock_host_args, dependencies: model_dep),
  dependencies: model_dep)
