# SPDX-License-Identifier: MIT

foreach name, options : {
  'copies': two_devices, 'events': {}, 'failures': {}, 'frees': two_devices, 'launches': {},
  'order': one_thread, 'regions': {},
  'many_frees': {'slow': ['emu', 'drm']}, 'slow_reader': {'slow': ['emu', 'drm']},
}
  program = executable(name, name + '.c', dependencies: [stream_kernels_dep, libaccel_dep])
  backend_tests += {'name': name, 'program': program} + options
endforeach

# The case that is left out needs a device with a single thread.
foreach name, args : {'failures': [], 'launches': [],
                      'order': ['-T', 'high_priority_overtakes_queued_work']}
  program = executable('tsan-' + name, name + '.c', dependencies: stream_kernels_dep,
                       kwargs: tsan_program)
  test('tsan-' + name, program, args: args, kwargs: tsan_test)
endforeach

elves = []
macros = []
foreach name, source : {'KERNELS': 'images_kernels.c', 'CXX_KERNELS': 'images_kernels.cpp'}
  elves += custom_target(input: source, output: '@PLAINNAME@.elf', depfile: '@PLAINNAME@.d',
                         command: accel_cc_command)
  macros += path_macro.format(name + '_PATH', elves[-1].full_path())
endforeach
backend_tests += {'name': 'images',
                  'program': executable('images', 'images.c', elves, c_args: macros,
                                        dependencies: [rig_dep, libaccel_dep])}

subdir('grid')
