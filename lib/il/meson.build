# SPDX-License-Identifier: MIT

# Generated source starts with these headers, so no file is installed and the cache sees changes.
prelude = ''
foreach part : ['binding.h', 'lanes.h', 'memory.h']
  prelude += fs.read('device' / part)
endforeach
prelude_data = configuration_data()
prelude_data.set_quoted('PRELUDE', prelude.replace('\\', '\\\\').replace('\n', '\\n'))
configure_file(output: 'prelude.h', configuration: prelude_data)

libaccel_il_include = include_directories('include')

libaccel_il_sources = files(
  'alloc.c', 'bind.c', 'check_flow.c', 'check_registers.c', 'code.c', 'emit.c', 'fields.c',
  'lower.c', 'lower_instruction.c', 'lower_loop.c', 'opcodes.c', 'parse.c', 'parse_operand.c',
  'print.c', 'registers.c', 'run.c', 'scan.c')

libaccel_il = shared_library('accel-il', libaccel_il_sources,
  include_directories: libaccel_il_include,
  dependencies: [libaccel_dep, threads_dep],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'libaccel-il.map',
              '-Wl,--no-undefined-version'],
  link_depends: files('libaccel-il.map'),
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN')

install_headers('include/accel-il.h')
libaccel_il_dep = declare_dependency(link_with: libaccel_il, dependencies: libaccel_dep,
                                     include_directories: libaccel_il_include)

pkgconfig.generate(libaccel_il, requires: 'libaccel', name: 'libaccel-il', filebase: 'libaccel-il',
                   subdirs: ['.'], description: 'Generates rvaccel kernels at run time')
