# SPDX-License-Identifier: MIT

# These start from tools/dev's cache, and from a build as it configures one.
if get_option('prefix') != '/'
  subdir_done()
endif

installed_targets = [libaccel, libaccel_il, libaccel_modules, commands, riscv_peer, man_pages]

# For a test with no targets, tools/dev would build them all.
foreach name, targets : {'installed': installed_targets, 'dkms': installed_targets, 'fresh': qemu,
                         'subproject': man_pages}
  test(name, files(name + '.py'), args: [meson.project_build_root(), meson.project_version()],
       depends: targets, env: python_env, kwargs: plain_test + (name == 'installed' ? {} : slow))
endforeach
