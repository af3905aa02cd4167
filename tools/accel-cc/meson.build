# SPDX-License-Identifier: MIT

# With these links, libaccel finds accel-cc, and accel-cc its runtime, as they do once installed.
run_command('ln', '-sfnr', meson.current_build_dir(),
            meson.project_build_root() / 'lib' / fs.name(tools_dir), check: true)
run_command('ln', '-sfnr', meson.project_build_root() / 'lib/device',
            meson.current_build_dir() / device_name, check: true)

subdir('passes')
# Depending on the module itself, Meson would notice only changes to its exported symbols.
passes_stamp = custom_target(input: accel_cc_passes, output: 'passes.stamp',
                             command: ['touch', '@OUTPUT@'])

accel_cc = executable(
  'accel-cc', 'system.c',
  'driver/cache.c', 'driver/compile.c', 'driver/inputs.c', 'driver/ir_stage.c',
  'driver/libaccel_mode.c', 'driver/main.c', 'driver/on_host.c', 'driver/options.c',
  'link/archives.c', 'link/code.c', 'link/elf_file.c', 'link/elf_writer.c', 'link/embed.c',
  'link/extensions.c', 'link/instructions.c', 'link/kernels.c', 'link/lines.c', 'link/link.c',
  'link/notes.c',
  '../../lib/checksum/checksum.c', '../../lib/remote/remote_build.c',
  '../../qemu-device/core/isa/decode.c',
  # The runtime's path is relative to accel-cc's, so that the two can move together.
  c_args: ['-DRUNTIME_DIRECTORY="@0@"'.format(device_name),
           '-DPASSES_MODULE="@0@"'.format('passes' / fs.name(accel_cc_passes.full_path()))],
  dependencies: [uapi_dep, tools_common_dep, dependency('libdw'), dependency('libelf'), zlib_dep],
  # Whatever needs accel-cc gets the runtime with it, and is rebuilt when that changes.
  link_depends: [device_runtime, passes_stamp],
  kwargs: install_tool)

# For custom_target(), with depfile: '@PLAINNAME@.d'. Append --embed or other options.
accel_cc_command = [accel_cc, '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
                    '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@']
