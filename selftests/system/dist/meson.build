# SPDX-License-Identifier: MIT

# These start from tools/dev's cache, and from a build as it configures one.
if get_option('prefix') != '/'
  subdir_done()
endif

dist_test = {
  'args': [meson.project_build_root(), meson.project_version()],
  'protocol': 'tap',
  'timeout': 3600,
}
installed_targets = [libaccel, libaccel_il, libaccel_modules, commands, riscv_peer, man_pages]

test('installed', find_program('installed.py'), depends: installed_targets, suite: 'dist',
     kwargs: dist_test)
# For a test with no targets, tools/dev would build them all.
foreach name, targets : {'dkms': installed_targets, 'fresh': qemu, 'subproject': man_pages}
  test(name, find_program(name + '.py'), depends: targets, suite: ['dist', 'slow'],
       kwargs: dist_test)
endforeach
