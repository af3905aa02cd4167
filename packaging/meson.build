# SPDX-License-Identifier: MIT

# udev looks in lib, whatever libdir is.
install_data('70-rvaccel.rules', install_dir: 'lib/udev/rules.d')

# Not in src, where the unpacked tarball has the same name and would be overwritten.
dkms_dir = get_option('datadir') / 'rvaccel/rvaccel-' + meson.project_version()
configure_file(input: 'dkms.conf.in', output: 'dkms.conf',
               configuration: {'VERSION': meson.project_version()}, install_dir: dkms_dir)
foreach directory : ['kernel', 'uapi']
  install_subdir('..' / directory, install_dir: dkms_dir, exclude_files: 'meson.build')
endforeach

install_subdir('../LICENSES', install_dir: get_option('datadir') / 'doc/rvaccel')

meson.add_install_script(find_program('install-peers'), fs.parent(accel_bench.full_path()),
                         get_option('prefix') / tools_dir, install_tag: 'runtime')
