# SPDX-License-Identifier: MIT

libelf_dep = dependency('libelf', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

libaccel_map = files('accel/libaccel.map')

subdir('accel')
# A guest's emulated CPU pays dearly for each return, and each call through a table.
few_calls = {
  'override_options': ['b_lto=true', 'optimization=' + get_option('optimization').replace('2', '3')],
  'c_args': ['-fno-plt', '-fno-semantic-interposition'],
}

libaccel = shared_library('accel',
  libaccel_sources,
  include_directories: libaccel_private_include,
  dependencies: [uapi_dep, libdrm_dep, libelf_dep, threads_dep, zlib_dep],
  link_args: ['-Wl,--version-script=' + libaccel_map[0].full_path(),
              '-Wl,--no-undefined-version',
              # Its threads, and emu's devices, may outlast the plugin that loaded it.
              '-Wl,-z,nodelete'],
  link_depends: libaccel_map,
  kwargs: few_calls,
  version: meson.project_version(),
  soversion: 0,
  install: true)

# libaccel loads these modules from its own directory.
subdir('emu')
libaccel_emu = shared_module('accel-emu', emu_sources,
  objects: [model_library.extract_all_objects(recursive: false),
            core_library.extract_all_objects(recursive: false)],
  dependencies: emu_dep,
  gnu_symbol_visibility: 'hidden',
  install: true)

subdir('debug')
subdir('trace')
libaccel_modules = [libaccel_emu]
foreach name, sources : {'debug': debug_sources, 'trace': trace_sources}
  libaccel_modules += shared_module('accel-' + name, sources,
    include_directories: libaccel_private_include,
    dependencies: [uapi_dep, libdrm_dep.partial_dependency(compile_args: true, includes: true),
                   threads_dep],
    link_with: libaccel,
    kwargs: few_calls,
    link_args: '-Wl,--no-undefined',
    gnu_symbol_visibility: 'hidden',
    install: true)
endforeach

libaccel_dep = declare_dependency(link_with: libaccel, include_directories: libaccel_include)

# With a run path, programs work from a prefix that the loader does not search.
pkgconfig.generate(
  name: 'libaccel', description: 'Runs kernels on rvaccel devices',
  libraries: [libaccel_dep, get_option('prefix') == '/usr' ? [] : '-Wl,-rpath,${runpath}'],
  variables: {'runpath': '${libdir}'},
  uninstalled_variables: {
    'runpath': '${prefix}' / fs.relative_to(meson.current_build_dir(), meson.global_build_root()),
  })
