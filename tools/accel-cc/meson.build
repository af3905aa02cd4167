# SPDX-License-Identifier: MIT

accel_cc_config = configuration_data({'DEVICE_FLAGS': '"' + '", "'.join(device_flags) + '"'})
accel_cc_config.set_quoted('CLANG', clang.full_path())
accel_cc_config.set_quoted('LLD', lld.full_path())
accel_cc_config.set_quoted('LIBC', device_libc)
accel_cc_config.set_quoted('LIBC_HEADERS', picolibc_include)
accel_cc_config.set_quoted('CLANG_HEADERS',
                           run_command(clang, '-print-resource-dir', check: true).stdout().strip())
accel_cc_config.set_quoted('LIBGCC', libgcc)
# From accel-cc's own directory, so that the two can move together.
accel_cc_config.set_quoted('RUNTIME_DIRECTORY', device_name)

# With these links, libaccel finds accel-cc, and accel-cc its runtime, as they do once installed.
run_command('ln', '-sfnr', meson.current_build_dir(),
            meson.project_build_root() / 'lib' / fs.name(tools_dir), check: true)
run_command('ln', '-sfnr', meson.project_build_root() / 'lib/device',
            meson.current_build_dir() / device_name, check: true)

accel_cc = executable(
  'accel-cc', 'code.c', 'compile.c', 'elf.c', 'embed.c', 'kernels.c', 'link.c', 'main.c',
  'options.c', 'stub.c', 'system.c', 'types.c', 'writer.c',
  'cache.c', 'inputs.c', 'library.c', 'lines.c', 'archives.c', 'extensions.c', 'names.c',
  'notes.c', 'instructions.c', '../../lib/checksum/checksum.c', '../../qemu-device/core/decode.c',
  configure_file(output: 'config.h', configuration: accel_cc_config),
  c_args: ['-idirafter', device_include],
  dependencies: [uapi_dep, glib_dep, dependency('libdw'), dependency('libelf'), zlib_dep],
  # Whatever needs accel-cc gets the runtime with it, and is rebuilt when that changes.
  link_depends: device_runtime,
  kwargs: install_tool)

# For custom_target(), with depfile: '@PLAINNAME@.d'. Append --embed or other options.
accel_cc_command = [accel_cc, '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
                    '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@']
