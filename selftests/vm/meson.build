# SPDX-License-Identifier: MIT

foreach name : ['device-gdb', 'kernel-options']
  program = executable(name, name + '.c', dependencies: tools_test_dep,
                       c_args: '-DKERNEL_CONFIG="@0@"'.format(kernel_build / '.config'))
  test(name, program, depends: accel_vm, suite: 'vm', protocol: 'tap', timeout: 600)
endforeach
