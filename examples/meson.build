# SPDX-License-Identifier: MIT
# first-program and tutorial are built by hand, as their files say, and so by the tests.

subdir('demo')
subdir('filter3d')
subdir('il')

# These check their results against the CPU's. Those in the table have their kernels linked in.
self_checking_examples = [filter3d, executable('nchw', 'nchw/host.c', dependencies: libaccel_dep)]
foreach name, source : {
  'assembly': 'kernels.S',
  'convolve': 'kernels.c',
  'histogram': 'kernels.c',
  'ir': 'kernels.ll',
  'matmul': 'kernels.c',
  'network': 'kernels.c',
  'overlap': 'kernels.c',
  'profile': 'kernels.c',
  'reduce': 'kernels.cpp',
  'scan': 'kernels.c',
  'sharing': 'kernels.c',
  'transformer': 'kernels.cpp',
  'transpose': 'kernels.c',
}
  program = custom_target(input: name / source, output: name + '_program.o',
                          depfile: name + '_program.d', command: accel_cc_command + ['--embed'])
  example = executable(name, name / 'host.c', program, dependencies: [libaccel_dep, m_dep])
  if name == 'sharing'
    # It alone needs the driver.
    sharing_example = example
  else
    self_checking_examples += example
  endif
endforeach
