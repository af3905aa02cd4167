# SPDX-License-Identifier: MIT

subdir('common')
subdir('accel-cc')
subdir('accelctl')
commands = [accel_cc, accelctl]
if standalone
  subdir('accel-bench')
  commands += accel_bench
endif
if have_guest
  subdir('accel-vm')
  commands += accel_vm
endif

tools_from_bin = fs.relative_to(get_option('prefix') / tools_dir,
                                get_option('prefix') / get_option('bindir'))
foreach command : commands
  install_symlink(command.name(), pointing_to: tools_from_bin / command.name(),
                  install_dir: get_option('bindir'))
  meson.override_find_program(command.name(), command)
endforeach

# A parent project that builds only its own program, or its tests, still gets what libaccel runs.
helpers_dep = declare_dependency(
  sources: custom_target(output: 'helpers-ready.h', command: ['touch', '@OUTPUT@'],
                         depends: [accel_cc, libaccel_modules]))
foreach name, library_dep : {'libaccel': libaccel_dep, 'libaccel-il': libaccel_il_dep}
  meson.override_dependency(name, declare_dependency(dependencies: [library_dep, helpers_dep]))
endforeach
