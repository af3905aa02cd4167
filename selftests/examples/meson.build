# SPDX-License-Identifier: MIT

# On the host, since its three commands include accel-vm.
test('first-program', executable('first-program', 'first-program.c', dependencies: tools_test_dep),
     depends: [accel_cc, accel_vm, libaccel], suite: 'examples', protocol: 'tap', timeout: 300)

demo_test = executable('demo', 'demo.c', c_args: '-DDEMO="@0@"'.format(accel_demo.full_path()),
                       dependencies: [tools_test_dep, png_dep, m_dep])
test('demo', accel_vm, args: ['--', demo_test], depends: accel_demo,
     suite: 'examples', protocol: 'tap', timeout: 600)
