# SPDX-License-Identifier: MIT

# For each test, its programs: their sources and flags.
device_tests = {
  'arguments': {
    'arguments': [files('kernels/arguments.c'), []],
    'arguments-O0': [files('kernels/arguments.c'), ['-O0']],
    'arguments-cxx': [files('kernels/arguments.cpp'), []],
  },
  'characters': {
    'characters': [files('kernels/characters.c'), []],
    'characters-cxx': [files('kernels/characters.cpp'), []],
  },
  'cuda': {
    'cuda': [files('kernels/cuda.cpp'), []],
    'cuda-late': [files('kernels/cuda.cpp'), ['-include', 'accel/vector.h', '-std=c++20']],
  },
  'globals': {
    'globals': [files('kernels/globals.cpp', 'kernels/more-globals.cpp'), []],
  },
  'intrinsics': {
    'intrinsics': [files('kernels/intrinsics.c', 'kernels/assembly.S'), ['-Wno-atomic-alignment']],
  },
  'runtime': {
    'runtime': [files('kernels/runtime.c', 'kernels/classes.cpp'), []],
    'flags': [files('kernels/flags.c'), []],
  },
  'text': {
    'text': [files('kernels/text.c'), []],
  },
}

rig = static_library('rig', 'rig.c', dependencies: [libaccel_dep, glib_dep])

foreach name, programs : device_tests
  elves = []
  foreach program, recipe : programs
    elves += custom_target(input: recipe[0], output: program + '.elf', depfile: program + '.d',
                           command: accel_cc_command + recipe[1] + ['-Wno-unused-parameter'])
  endforeach
  device_test = executable(name, name + '.c', link_with: rig,
                           c_args: '-DKERNELS="@0@"'.format(meson.current_build_dir()),
                           dependencies: [tools_test_dep, libaccel_dep, m_dep])
  backend_tests += {'suite': 'device', 'name': name, 'program': device_test, 'depends': elves}
endforeach
