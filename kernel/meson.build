# SPDX-License-Identifier: MIT

kernel_build = get_option('kernel_build')
kernel_release = fs.read(kernel_build / 'include/config/kernel.release').strip()

kernel_module = custom_target(
  'rvaccel.ko',
  output: 'rvaccel.ko',
  depfile: 'rvaccel.ko.d',
  command: [find_program('../tools/setup/build-module'), kernel_build, '@OUTPUT@', '@DEPFILE@',
            get_option('werror') ? ['KCFLAGS=-Werror'] : []],
  build_by_default: true)
