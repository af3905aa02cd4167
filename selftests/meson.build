# SPDX-License-Identifier: MIT
# Documentation/setup.rst says how to add a test.

harness_dep = declare_dependency(compile_args: ['-isystem', get_option('kselftest')])

subdir('core')
subdir('model')
if have_guest
  subdir('ioctl')
  subdir('lib')
  subdir('tools')
  subdir('cc')
  subdir('device')
  subdir('examples')
endif
