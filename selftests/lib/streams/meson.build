# SPDX-License-Identifier: MIT

# Each program, and the source of the kernels that it finds at KERNELS_PATH.
stream_tests = {
  'copies': 'stream_kernels.c',
  'events': 'stream_kernels.c',
  'failures': 'stream_kernels.c',
  'frees': 'stream_kernels.c',
  'launches': 'stream_kernels.c',
  'many_frees': 'stream_kernels.c',
  'order': 'stream_kernels.c',
  'regions': 'stream_kernels.c',
  'slow_reader': 'stream_kernels.c',
}
# Streams must overlap even with one host thread. High priority needs root.
stream_test_options = {'order': {'devices': ['threads=1'], 'root': true}}
stream_test_options += {'copies': {'devices': ['memory=64M', 'memory=64M']}}
stream_test_options += {'frees': {'devices': ['memory=64M']}}
foreach name : ['many_frees', 'slow_reader']
  stream_test_options += {name: {'suite': ['streams', 'slow']}}
endforeach

stream_kernels = {}
foreach name, source : stream_tests
  if source not in stream_kernels
    stream_kernels += {source: custom_target(input: source, output: '@PLAINNAME@.elf',
                                             depfile: '@PLAINNAME@.d', command: accel_cc_command)}
  endif
  elf = stream_kernels[source]
  program = executable(name, name + '.c',
                       c_args: ['-Wno-missing-field-initializers', '-Wno-sign-compare',
                                '-DKERNELS_PATH="@0@"'.format(elf.full_path())],
                       dependencies: [harness_dep, libaccel_dep, threads_dep, m_dep])
  backend_tests += ({'suite': 'streams', 'name': name, 'program': program, 'depends': elf} +
                    stream_test_options.get(name, {}))
endforeach

image_kernels = []
image_args = ['-Wno-missing-field-initializers', '-Wno-sign-compare']
foreach macro, source : {'KERNELS': 'images_kernels.c', 'CXX_KERNELS': 'images_kernels.cpp'}
  elf = custom_target(input: source, output: '@PLAINNAME@.elf', depfile: '@PLAINNAME@.d',
                      command: accel_cc_command)
  image_kernels += elf
  image_args += '-D@0@_PATH="@1@"'.format(macro, elf.full_path())
endforeach
backend_tests += {'suite': 'streams', 'name': 'images', 'depends': image_kernels,
                  'program': executable('images', 'images.c', c_args: image_args,
                                        dependencies: [harness_dep, libaccel_dep, m_dep])}

subdir('grid')
