# SPDX-License-Identifier: MIT

subdir('core')
subdir('model')

if not have_qemu
  subdir_done()
endif

subdir('pci')

# QEMU is built once, in the cache, and loads the device as a module, so an edit costs seconds.
qemu_dir = meson.current_build_dir() / 'qemu'
provide_qemu = meson.project_source_root() / 'tools/setup/provide-qemu'
qemu = custom_target('qemu',
                     output: 'qemu-ready.h',
                     depfile: 'qemu-ready.d',
                     command: [provide_qemu, get_option('qemu_source'), qemu_dir, '@OUTPUT@',
                               '@DEPFILE@'],
                     depend_files: [provide_qemu, '../tools/setup/recipes/qemu'],
                     console: true)

qemu_module = shared_module(
  'hw-misc-rvaccel', pci_sources, get_option('qemu_source') / 'module-common.c', qemu,
  name_prefix: '',
  include_directories: 'pci',
  # Including the empty stamp recompiles the glue whenever the link moves to another QEMU.
  c_args: ['-isystem', qemu_dir / 'include', '-include', qemu.full_path(), '-DBUILD_DSO', '-mcx16',
           '-idirafter', get_option('qemu_source'), '-fno-strict-aliasing', '-fwrapv',
           '-Wno-sign-compare', '-Wno-missing-field-initializers'],
  dependencies: [uapi_dep, model_dep, glib_dep, threads_dep])
