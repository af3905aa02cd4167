# SPDX-License-Identifier: MIT

kernels = custom_target(input: 'kernels.c', kwargs: device_program)
field_dep = declare_dependency(
  compile_args: path_macro.format('FIELD_KERNELS_PATH', kernels.full_path()), sources: kernels,
  dependencies: rig_kernels_dep)

foreach name : ['copies', 'crowds', 'endurance']
  program = executable(name, name + '.c', name == 'endurance' ? 'census.c' : [],
                       dependencies: [field_dep, libaccel_dep, client_dep])
  test(name, accel_vm, args: [crowded_boot, '--', program],
       kwargs: plain_test + (name == 'endurance' ? slow : {}))
endforeach

program = executable('interrupts', 'interrupts.c', dependencies: [field_dep, libaccel_dep])
# The boot, the device's number, and the interrupts that it must get.
foreach name, setting : {'msix': [crowded_boot, '0', 'PCI-MSIX', '65'],
                         'two-vectors': [crowded_boot, '1', 'PCI-MSIX', '2'],
                         'msi': [crowded_boot, '2', 'PCI-MSI-', '1'],
                         'intx': [intx_boot, '0', 'IO-APIC', '1']}
  test('interrupts-' + name, accel_vm, args: [setting[0], '--', program],
       env: {'TEST_DEVICE': setting[1], 'TEST_INTERRUPT_CHIP': setting[2],
             'TEST_VECTORS': setting[3]},
       kwargs: plain_test + (name == 'intx' ? slow : {}))
endforeach

test('tsan-crowds',
     executable('tsan-crowds', 'crowds.c', dependencies: field_dep, kwargs: tsan_program),
     args: ['-t', 'eight_threads_free_their_buffers_before_their_work_is_done'], kwargs: tsan_test)
