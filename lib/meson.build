# SPDX-License-Identifier: MIT

libelf_dep = dependency('libelf', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

libaccel_include = include_directories('accel/include')
libaccel_map = files('libaccel.map')

libaccel_sources = files(
  'address.c',
  'arguments.c',
  'backend/choice.c',
  'backend/drm.c',
  'backend/load.c',
  'backend/node.c',
  'box.c',
  'buffer.c',
  'build.c',
  'build_launch.c',
  'build_run.c',
  'checksum.c',
  'copier.c',
  'copy.c',
  'core.c',
  'current.c',
  'deadline.c',
  'device.c',
  'element.c',
  'error.c',
  'event.c',
  'fault.c',
  'fill.c',
  'find.c',
  'group.c',
  'hostcopy.c',
  'image.c',
  'interrupt.c',
  'kernel.c',
  'launch.c',
  'layout.c',
  'lines.c',
  'memory.c',
  'move.c',
  'notes.c',
  'notify.c',
  'ordered_failure.c',
  'origin.c',
  'orphan.c',
  'pointer.c',
  'print.c',
  'printer.c',
  'program.c',
  'queue.c',
  'region.c',
  'report.c',
  'sequence.c',
  'service.c',
  'shape.c',
  'share.c',
  'sized.c',
  'stacks.c',
  'start.c',
  'stream.c',
  'submit.c',
  'sync_file.c',
  'thread.c',
  'tiling.c',
  'timeline.c',
  'transfer.c',
  'unbind.c',
  'variables.c',
  'unload.c',
  'wait.c',
  'watch.c',
)

subdir('debug')
subdir('trace')
libaccel_sources += debug_sources + trace_sources

libaccel = shared_library('accel',
  libaccel_sources,
  include_directories: libaccel_include,
  dependencies: [uapi_dep, libdrm_dep, libelf_dep, threads_dep, zlib_dep],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'libaccel.map',
              '-Wl,--no-undefined-version',
              # Its threads, and emu's devices, may outlast the plugin that loaded it.
              '-Wl,-z,nodelete'],
  link_depends: libaccel_map,
  # A guest's emulated CPU pays dearly for each return, and each call through a table.
  override_options: ['b_lto=true'],
  c_args: ['-fno-plt', '-fno-semantic-interposition'],
  version: meson.project_version(),
  soversion: 0,
  install: true)

# libaccel loads it from its own directory.
subdir('emu')
libaccel_emu = shared_module('accel-emu', emu_sources,
  objects: [model_library.extract_all_objects(recursive: false),
            core_library.extract_all_objects(recursive: false)],
  dependencies: emu_dep,
  gnu_symbol_visibility: 'hidden',
  install: true)

install_subdir('accel/include', install_dir: get_option('includedir'), strip_directory: true)
libaccel_dep = declare_dependency(link_with: libaccel, include_directories: libaccel_include)

# With a run path, programs work from a prefix that the loader does not search.
pkgconfig.generate(
  name: 'libaccel', description: 'Runs kernels on rvaccel devices',
  libraries: [libaccel_dep, get_option('prefix') == '/usr' ? [] : '-Wl,-rpath,${runpath}'],
  variables: {'runpath': '${libdir}'},
  uninstalled_variables: {
    'runpath': '${prefix}' / fs.relative_to(meson.current_build_dir(), meson.global_build_root()),
  })
