# SPDX-License-Identifier: MIT

field_kernels = custom_target(input: 'kernels.c', output: 'kernels.elf', depfile: 'kernels.d',
                              command: accel_cc_command)
field_programs = {}
foreach name : ['copies', 'crowds', 'endurance', 'interrupts']
  field_programs += {name: executable(
    name, name + '.c', name == 'endurance' ? 'census.c' : [], link_with: ioctl_client,
    c_args: [lib_test_args, '-DFIELD_KERNELS_PATH="@0@"'.format(field_kernels.full_path())],
    dependencies: [tools_test_dep, libaccel_dep, ioctl_deps])}
endforeach
field_options = {'suite': 'field', 'protocol': 'tap', 'timeout': 600,
                 'depends': [lib_test_programs, field_kernels]}

# The isolation suite shares these boots.
field_device = 'clusters=8,cores=8,memory=64M,ring-size=256'
field_boot = ['--root', '--device', field_device, '--device', field_device + ',vectors=2',
              '--device', field_device + ',msix=off']
field_intx_boot = ['--root', '--iommu', '--append', 'pci=nomsi', '--device', field_device]

foreach name : ['copies', 'crowds', 'endurance']
  test(name, accel_vm, args: [field_boot, '--', field_programs[name]], kwargs: field_options)
endforeach

# The boot, the device's number, and the interrupts that it must get.
foreach name, setting : {'msix': [field_boot, '0', 'PCI-MSIX', '65'],
                         'two-vectors': [field_boot, '1', 'PCI-MSIX', '2'],
                         'msi': [field_boot, '2', 'PCI-MSI-', '1'],
                         'intx': [field_intx_boot, '0', 'IO-APIC', '1']}
  test('interrupts-' + name, accel_vm, args: [setting[0], '--', field_programs['interrupts']],
       env: {'TEST_DEVICE': setting[1], 'TEST_INTERRUPT_CHIP': setting[2],
             'TEST_VECTORS': setting[3]},
       kwargs: field_options)
endforeach
