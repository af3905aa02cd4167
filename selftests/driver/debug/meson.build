# SPDX-License-Identifier: MIT

debug_common = static_library('debug-common', 'injection.c', 'usage.c',
                              include_directories: '../ioctl', dependencies: ioctl_deps)
# A small device, since each round of a test sets it up again. Probing would otherwise run ACPI's
# interpreter, which does not survive a failed allocation.
debug_options = ['--debug-kernel', '--root', '--append', 'acpi=noirq',
                 '--device', 'clusters=1,cores=2,memory=64M,ring-size=64,vectors=1']

foreach name, sources : {'allocations': [], 'stress': ['stress-calls.c']}
  program = executable(name, name + '.c', sources, c_args: '-Wno-sign-compare',
                       include_directories: '../ioctl', link_with: [debug_common, ioctl_client],
                       dependencies: ioctl_deps)
  test(name, accel_vm, args: [debug_options, '--', program],
       env: {'TEST_KERNELS': ioctl_kernels.full_path()}, depends: ioctl_kernels,
       suite: 'debug', protocol: 'tap', timeout: 1800)
endforeach

test('reports', find_program('reports.sh'), args: [accel_vm, '--debug-kernel'],
     suite: 'debug', protocol: 'tap', timeout: 600)
