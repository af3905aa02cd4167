# SPDX-License-Identifier: MIT

uapi_dep = declare_dependency(include_directories: '.')
libdrm_dep = dependency('libdrm', include_type: 'system')

# rvaccel_build.h is private to libaccel and accel-cc.
install_subdir('.', install_dir: get_option('includedir') / 'rvaccel', strip_directory: true,
               exclude_files: ['meson.build', 'rvaccel_build.h'])

meson.override_dependency('rvaccel-uapi', declare_dependency(
  dependencies: [uapi_dep, libdrm_dep.partial_dependency(compile_args: true, includes: true)]))
pkgconfig.generate(name: 'rvaccel-uapi', subdirs: 'rvaccel', requires_private: 'libdrm',
                   description: 'The ioctls, hardware and file formats of rvaccel')
