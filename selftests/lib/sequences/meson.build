# SPDX-License-Identifier: MIT

kernels = custom_target(input: 'kernels.c', kwargs: device_program)

foreach name : ['describing', 'driving', 'endless', 'faults', 'pointers', 'random']
  program = executable(name, name + '.c', kernels, dependencies: [rig_dep, libaccel_dep],
                       c_args: path_macro.format('KERNELS_PATH', kernels.full_path()))
  backend_tests += {'name': name, 'program': program} + (name == 'endless' ? one_thread : {})
endforeach
