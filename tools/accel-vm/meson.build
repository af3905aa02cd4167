# SPDX-License-Identifier: MIT

subdir('module')

guest_init = executable(
  'init', 'channel.c',
  'guest/build_client.c', 'guest/builds.c', 'guest/command.c', 'guest/gdb.c', 'guest/init.c',
  'guest/inode_cache.c', 'guest/job.c', 'guest/leaks.c', 'guest/modules.c', 'guest/mounts.c',
  'guest/ports.c', 'guest/terminal.c', 'guest/util.c', 'guest/writeback.c',
  link_args: ['-static', '-s'],
  dependencies: [threads_dep, uapi_dep],
  override_options: ['b_sanitize=none'],
  # This directory's build output goes on PATH, where the name "init" would be a trap.
  name_suffix: 'guest')

kernel_image = get_option('kernel_image')
if kernel_image == ''
  kernel_image = kernel_build / 'arch/x86/boot/bzImage'
endif
kernel_modules = get_option('kernel_modules')
if kernel_modules == ''
  kernel_modules = '/lib/modules' / kernel_release
endif

virtiofsd = get_option('virtiofsd')
assert(fs.is_absolute(virtiofsd) and fs.is_file(virtiofsd),
       'accel-vm needs -Dvirtiofsd=ABSOLUTE_PATH; see Documentation/start/setup.rst')

# Everything that accel-vm runs, in a directory that it finds from its own path.
parts_directory = 'parts'
accel_vm_parts = custom_target(
  'accel-vm-parts',
  output: parts_directory,
  command: [find_program('assemble'), '@OUTPUT@', guest_init, kernel_module, guest_module,
            kernel_image, kernel_modules, qemu_dir, qemu_module, virtiofsd])

# With this link, accel-vm finds accel-cc beside itself, as it does once installed.
run_command('ln', '-sfnr', accel_cc.full_path(), meson.current_build_dir(), check: true)

accel_vm = executable(
  'accel-vm', 'channel.c', 'cleanup.c', 'exports.c', 'job.c', 'kernel.c', 'kvm.c', 'log.c',
  'log_follow.c', 'main.c', 'options.c', 'paths.c', 'supervise.c', 'terminal.c',
  'builds/allowed.c', 'builds/broker.c', 'builds/builder.c', 'builds/confine.c',
  'builds/decline.c', 'builds/outputs.c', 'builds/request.c', 'builds/run.c', 'builds/view.c',
  'machine/child.c', 'machine/gdb.c', 'machine/qemu.c', 'machine/ram.c', 'machine/sockets.c',
  'machine/virtiofsd.c',
  c_args: '-DPARTS_DIRECTORY="@0@"'.format(parts_directory),
  dependencies: [tools_common_dep, threads_dep, uapi_dep, dependency('libseccomp', version: '>= 2.5')],
  # Whatever needs accel-vm gets its parts with it.
  link_depends: accel_vm_parts,
  kwargs: install_tool)

meson.add_install_script(find_program('install-parts'), accel_vm_parts.full_path(),
                         get_option('prefix') / tools_dir / parts_directory, install_tag: 'runtime')
