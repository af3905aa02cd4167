# SPDX-License-Identifier: MIT

lib_test_programs = []
lib_test_args = ['-Wno-missing-field-initializers', '-Wno-sign-compare']
foreach name : ['kernels', 'other_kernels']
  elf = custom_target(input: name + '.c', output: name + '.elf', depfile: name + '.d',
                      command: accel_cc_command)
  lib_test_programs += elf
  lib_test_args += '-D@0@_PATH="@1@"'.format(name.to_upper(), elf.full_path())
endforeach
embedded_kernels = custom_target(input: 'kernels.c', output: 'embedded_kernels.o',
                                 depfile: 'embedded_kernels.d',
                                 command: accel_cc_command + ['--embed'])

lib_tests = {}
foreach name : ['buffers', 'copies', 'devices', 'faults', 'groups', 'interrupts', 'processes',
                'programs']
  lib_tests += {name: executable(name, name + '.c', name == 'programs' ? embedded_kernels : [],
                                 c_args: lib_test_args,
                                 dependencies: [harness_dep, libaccel_dep, uapi_dep, threads_dep])}
endforeach

two_devices = ['--root', '--device', 'clusters=1,cores=2,memory=64M,threads=1',
               '--device', 'clusters=8,cores=8']
foreach name, program : lib_tests
  test(name, accel_vm, args: [name == 'devices' ? two_devices : [], '--', program],
       depends: [lib_test_programs, accelctl], suite: 'lib', protocol: 'tap', timeout: 300)
endforeach

# Here the driver pins nothing, so every copy is staged.
test('copies-bounced', accel_vm, args: ['--append', 'swiotlb=force', '--', lib_tests['copies']],
     depends: lib_test_programs, suite: 'lib', protocol: 'tap', timeout: 300)

test('interface', find_program('interface.sh'),
     args: [clang.full_path(), files('../../lib/include/accel.h'), libaccel],
     suite: 'lib', protocol: 'tap')
