# SPDX-License-Identifier: MIT

kernel_build = get_option('kernel_build')
kernel_release = fs.read(kernel_build / 'include/config/kernel.release').strip()
build_module = [find_program('../tools/setup/build-module'), '@CURRENT_SOURCE_DIR@', kernel_build,
                '@OUTPUT@', '@DEPFILE@', get_option('werror') ? ['KCFLAGS=-Werror'] : []]

kernel_module = custom_target(
  'rvaccel.ko',
  output: 'rvaccel.ko',
  depfile: 'rvaccel.ko.d',
  command: build_module,
  build_by_default: true)
