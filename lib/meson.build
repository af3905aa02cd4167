# SPDX-License-Identifier: MIT

libdrm_dep = dependency('libdrm', include_type: 'system')
libelf_dep = dependency('libelf', include_type: 'system')

libaccel_include = include_directories('include')
libaccel_map = files('libaccel.map')

libaccel_sources = files(
  'address.c',
  'arguments.c',
  'backend/drm.c',
  'buffer.c',
  'copy.c',
  'core.c',
  'deadline.c',
  'device.c',
  'error.c',
  'event.c',
  'fault.c',
  'group.c',
  'image.c',
  'interrupt.c',
  'kernel.c',
  'launch.c',
  'memory.c',
  'notes.c',
  'print.c',
  'printer.c',
  'program.c',
  'queue.c',
  'report.c',
  'service.c',
  'shape.c',
  'sized.c',
  'start.c',
  'stream.c',
  'submit.c',
  'thread.c',
  'timeline.c',
  'wait.c',
)

libaccel = shared_library('accel',
  libaccel_sources,
  include_directories: libaccel_include,
  dependencies: [uapi_dep, libdrm_dep, libelf_dep, threads_dep],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'libaccel.map',
              '-Wl,--no-undefined-version'],
  link_depends: libaccel_map,
  version: meson.project_version(),
  soversion: 0,
  install: true)

install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)
libaccel_dep = declare_dependency(link_with: libaccel, include_directories: libaccel_include)

pkgconfig.generate(libraries: libaccel_dep, name: 'libaccel', filebase: 'libaccel',
                   description: 'Runs kernels on rvaccel devices')
