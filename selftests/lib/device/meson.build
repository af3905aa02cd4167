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
    'cuda-library': [files('kernels/cuda.cpp'), ['-include', 'cmath', '-include', 'algorithm']],
  },
  'globals': {
    'globals': [files('kernels/globals.cpp', 'kernels/more-globals.cpp'), []],
  },
  'intrinsics': {
    'intrinsics': [files('kernels/intrinsics.c', 'kernels/assembly.S'), ['-Wno-atomic-alignment']],
  },
  'ir': {
    'ir': [files('kernels/ir.ll'), []],
    'ir-stacks': [files('kernels/ir.ll'), ['-fno-block-loops']],
    'ir-O0': [files('kernels/ir.ll'), ['-O0']],
  },
  'library': {
    # Without optimisation, all that the headers leave to a compiled library must be there.
    'library-17': [files('kernels/library.cpp'), ['-O0', '-Wpedantic']],
    'library-20': [files('kernels/library.cpp'), ['-std=c++20', '-O1', '-Wpedantic']],
  },
  'narrow': {
    'narrow': [files('kernels/narrow.c'), []],
  },
  'runtime': {
    'runtime': [files('kernels/runtime.c', 'kernels/classes.cpp'), []],
    'flags': [files('kernels/flags.c'), []],
  },
  'text': {
    'text': [files('kernels/text.c'), []],
  },
}

foreach name, programs : device_tests
  elves = []
  foreach program, recipe : programs
    elves += custom_target(input: recipe[0], output: program + '.elf', depfile: program + '.d',
                           command: accel_cc_command + recipe[1] + ['-Wno-unused-parameter'])
  endforeach
  program = executable(name, name + '.c', elves, dependencies: [harness_dep, libaccel_dep],
                       c_args: path_macro.format('KERNELS', meson.current_build_dir()))
  backend_tests += {'name': name, 'program': program,
                    'slow': {'narrow': ['drm'], 'text': ['emu']}.get(name, [])}
endforeach
