# SPDX-License-Identifier: MIT

ioctl_libdrm = dependency('libdrm').partial_dependency(compile_args: true, includes: true)
ioctl_deps = [uapi_dep, ioctl_libdrm, harness_dep, threads_dep]
ioctl_client = static_library('client', 'client.c', 'others.c', 'sharing.c', 'system.c',
                              dependencies: ioctl_deps)

ioctl_clang = [clang, '-Wall', '-Wextra', '-Werror', '-nostdlib', '-static', '-fuse-ld=lld',
               '--ld-path=' + lld.full_path(), '-I', meson.project_source_root() / 'uapi',
               '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@']
ioctl_kernels = custom_target(
  input: 'kernels.S', output: 'kernels.bin', depfile: 'kernels.d',
  command: [ioctl_clang, '--target=riscv64-unknown-elf', '-march=rv64gc',
            '-Wl,--oformat=binary,--entry=0'])
# The kernel's headers for x86-64 serve i386 too, so this needs no 32-bit packages.
ioctl_caller32 = custom_target(
  input: 'caller32.c', output: 'caller32', depfile: 'caller32.d',
  command: [ioctl_clang, '-m32', '-O2', '-mno-sse', '-ffreestanding', '-fno-stack-protector',
            '-isystem', dependency('libdrm').get_variable('includedir') / 'libdrm',
            '-idirafter', '/usr/include/x86_64-linux-gnu'])

ioctl_programs = {}
foreach name : ['bindings', 'bounce', 'budgets', 'buffers', 'copies', 'dma-buf', 'dma-faults',
                'events', 'fences', 'interface', 'lifecycle', 'limits', 'operations', 'queues',
                'refusals', 'stalls', 'timelines']
  # The harness's EXPECT_EQ() compares its operands in whatever types they have.
  ioctl_programs += {name: executable(name, name + '.c', c_args: '-Wno-sign-compare',
                                      link_with: ioctl_client, dependencies: ioctl_deps)}
endforeach

test('page-table',
     executable('page-table', 'page-table.c', '../../../kernel/rvaccel_page_table.c',
                include_directories: '../../../kernel', dependencies: [uapi_dep, harness_dep]),
     suite: 'ioctl', protocol: 'tap')

test('caching', find_program('caching.py'),
     args: [accel_vm, executable('mapper', 'mapper.c', link_with: ioctl_client,
                                 dependencies: ioctl_deps)],
     env: {'TEST_TAKES_VM_OPTIONS': '1'}, suite: 'ioctl', protocol: 'tap', timeout: 240)

# Each boot has its options and its devices. Each device has a suffix for its tests' names, its
# properties, the interrupts that it must get, and the programs to run on it.
ioctl_boots = [
  # iomem=relaxed lets tests write a register behind the driver's back.
  [['--append', 'iomem=relaxed'], [
    ['', 'ring-size=256', 'PCI-MSIX', 9,
     ['interface', 'refusals', 'buffers', 'bindings', 'copies', 'timelines', 'queues', 'events',
      'operations', 'fences', 'dma-buf', 'stalls', 'lifecycle']],
    ['', 'memory=34M,ring-size=64', 'PCI-MSIX', 9, ['limits', 'budgets']],
  ]],
  [['--iommu', '--append', 'iommu.strict=1 iomem=relaxed'], [
    ['-iommu', 'ring-size=256', 'PCI-MSIX', 9, ['buffers', 'copies', 'dma-buf', 'lifecycle']],
    ['-64-cores', 'clusters=8,cores=8', 'PCI-MSIX', 65, ['buffers', 'events', 'dma-faults']],
  ]],
  [['--memory', '5G', '--iommu', '--append', 'iommu=pt'], [
    ['-high-memory', 'ring-size=64', 'PCI-MSIX', 9, ['buffers', 'copies']],
    ['-two-vectors', 'vectors=2', 'PCI-MSIX', 2, ['events']],
    ['-msi', 'msix=off', 'PCI-MSI-', 1, ['events']],
  ]],
  [['--append', 'swiotlb=force pci=nomsi'], [
    ['-swiotlb', 'ring-size=64', 'IO-APIC', 1, ['buffers', 'bounce']],
    ['-intx', 'ring-size=256', 'IO-APIC', 1, ['events']],
  ]],
]

# The first device's programs run again on the debug kernel, where an IOMMU changes what the DMA
# API answers.
ioctl_debug = ioctl_boots[0][1][0]
ioctl_boots += [[['--debug-kernel', '--iommu', ioctl_boots[0][0]], [
  ['-debug', ioctl_debug[1], ioctl_debug[2], ioctl_debug[3], ioctl_debug[4]],
  # Some of them need another device.
  ['', 'memory=34M,ring-size=64', 'PCI-MSIX', 9, []],
]]]

foreach boot : ioctl_boots
  ioctl_options = ['--root', boot[0]]
  foreach device : boot[1]
    ioctl_options += ['--device', device[1]]
  endforeach

  foreach number : range(boot[1].length())
    device = boot[1][number]
    foreach name : device[4]
      test(name + device[0], accel_vm, args: [ioctl_options, '--', ioctl_programs[name]],
           env: {'TEST_DEVICE': number.to_string(),
                 'TEST_INTERRUPT_CHIP': device[2],
                 'TEST_VECTORS': device[3].to_string(),
                 'TEST_KERNELS': ioctl_kernels.full_path(),
                 'TEST_CALLER32': ioctl_caller32.full_path()},
           depends: [ioctl_kernels, ioctl_caller32], suite: 'ioctl', protocol: 'tap', timeout: 240)
    endforeach
  endforeach
endforeach

# The monitor suite shares the last boot.
ioctl_debug_boot = ioctl_options
