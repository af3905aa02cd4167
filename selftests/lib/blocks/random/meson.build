# SPDX-License-Identifier: MIT

# The default set has the seeds below this.
seed_count = '12'

random_dep = declare_dependency(
  link_with: static_library('random-kernels', 'expressions.c', 'generate.c', 'interpret.c',
                            'statements.c', dependencies: rig_dep),
  compile_args: '-DSEED_COUNT=' + seed_count)
write_kernels = executable('write-kernels', 'write-kernels.c', dependencies: [random_dep, rig_dep])
random_kernels = custom_target(output: 'kernels.c', capture: true,
                               command: [write_kernels, '0', seed_count])
