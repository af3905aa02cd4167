# SPDX-License-Identifier: MIT

# The kernel's headers for x86-64 serve i386 too, so this needs no 32-bit packages.
caller32 = custom_target(
  input: 'caller32.c', output: 'caller32', depfile: 'caller32.d',
  command: [clang, '-m32', '-O2', '-Wall', '-Wextra', '-Werror', '-mno-sse', '-ffreestanding',
            '-fno-stack-protector', '-nostdlib', '-static', '-fuse-ld=lld',
            '--ld-path=' + lld.full_path(), '-I', meson.project_source_root() / 'uapi',
            '-isystem', libdrm_dep.get_variable('includedir') / 'libdrm',
            '-idirafter', '/usr/include/x86_64-linux-gnu',
            '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])

main_programs = ['interface', 'refusals', 'buffers', 'bindings', 'copies', 'timelines', 'queues',
                 'events', 'operations', 'fences', 'dma-buf', 'stalls', 'lifecycle']
programs = {}
foreach name : main_programs + ['bounce', 'budgets', 'dma-faults', 'limits', 'mapper',
                                'versions']
  programs += {name: executable(name, name + '.c', dependencies: client_dep)}
endforeach

test('refusals.emu',
     executable('refusals-emu', 'refusals.c', 'emu-node.c', c_args: '-DON_EMU',
                include_directories: [libaccel_include, '../../../lib/accel/backend'],
                link_args: '-Wl,--wrap=open64,--wrap=ioctl,--wrap=mmap64,--wrap=munmap',
                dependencies: client_dep),
     kwargs: emu_test)

test('page-table',
     executable('page-table', 'page-table.c', '../../../kernel/shared/rvaccel_page_table.c',
                include_directories: '../../../kernel/shared', dependencies: harness_dep),
     kwargs: plain_test)

test('caching', files('caching.py'), args: [accel_vm, programs['mapper']],
     env: python_env + {'TEST_TAKES_VM_OPTIONS': '1'}, kwargs: plain_test)

# accel-vm insists that the driver binds to each --device, so QEMU is given the others directly.
versions_boot = ['--root', '--device', small_device + ',x-version=0x10100']
foreach slot, version : {'10': '0x10002', '11': '0x2ffff', '12': '0xffff'}
  versions_boot += ['--qemu-arg', '-device', '--qemu-arg',
                    f'rvaccel,@small_device@,addr=@slot@,x-version=@version@']
endforeach
test('versions', accel_vm, args: [versions_boot, '--', programs['versions']], kwargs: plain_test)

# iomem=relaxed lets tests write a register behind the driver's back.
main_boot = ['--root', '--append', 'iomem=relaxed', ioctl_devices]
iommu_boot = ['--root', '--iommu', '--append', 'iommu.strict=1 iomem=relaxed',
              '--device', 'ring-size=256', '--device', large_device]
high_memory_boot = ['--root', '--memory', '5G', '--iommu', '--append', 'iommu=pt',
                    '--device', 'ring-size=64', '--device', 'vectors=2', '--device', 'msix=off']
swiotlb_boot = ['--root', '--append', 'swiotlb=force pci=nomsi',
                '--device', 'ring-size=64', '--device', 'ring-size=256']

# A suffix for the tests' names, the boot, the device's number, the interrupts that it must get, the
# programs, and whether they are slow.
foreach run : [
  ['', main_boot, '0', 'PCI-MSIX', '9', main_programs, {}],
  ['', main_boot, '1', 'PCI-MSIX', '9', ['limits', 'budgets'], {}],
  ['-iommu', iommu_boot, '0', 'PCI-MSIX', '9', ['buffers', 'copies', 'dma-buf'], {}],
  ['-iommu', iommu_boot, '0', 'PCI-MSIX', '9', ['lifecycle'], slow],
  ['-64-cores', iommu_boot, '1', 'PCI-MSIX', '65', ['buffers', 'events', 'dma-faults'], {}],
  ['-high-memory', high_memory_boot, '0', 'PCI-MSIX', '9', ['buffers', 'copies'], slow],
  ['-two-vectors', high_memory_boot, '1', 'PCI-MSIX', '2', ['events'], slow],
  ['-msi', high_memory_boot, '2', 'PCI-MSI-', '1', ['events'], slow],
  ['-swiotlb', swiotlb_boot, '0', 'IO-APIC', '1', ['buffers', 'bounce'], {}],
  ['-intx', swiotlb_boot, '1', 'IO-APIC', '1', ['events'], {}],
  ['-debug', debug_boot, '0', 'PCI-MSIX', '9', main_programs, slow],
]
  foreach name : run[5]
    test(name + run[0], accel_vm, args: [run[1], '--', programs[name]], depends: caller32,
         env: {'TEST_DEVICE': run[2], 'TEST_INTERRUPT_CHIP': run[3], 'TEST_VECTORS': run[4],
               'TEST_CALLER32': caller32.full_path()},
         kwargs: plain_test + run[6])
  endforeach
endforeach
