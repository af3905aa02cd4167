# SPDX-License-Identifier: MIT

isolation_kernels = custom_target(
  input: 'kernels.S', output: 'kernels.bin', depfile: 'kernels.d',
  command: [ioctl_clang, '--target=riscv64-unknown-elf', '-march=rv64gc',
            '-Wl,--oformat=binary,--entry=0'])
isolation_options = {'suite': 'isolation', 'protocol': 'tap', 'timeout': 400,
                     'depends': isolation_kernels,
                     'env': {'TEST_KERNELS': isolation_kernels.full_path()}}

isolation_programs = {}
foreach name : ['canaries', 'charges', 'limits']
  isolation_programs += {name: executable(
    name, name + '.c', 'victim.c', link_with: ioctl_client, dependencies: ioctl_deps,
    c_args: ['-Wno-missing-field-initializers', '-Wno-sign-compare'])}
  test(name, accel_vm, args: [field_boot, '--', isolation_programs[name]],
       kwargs: isolation_options)
endforeach

# Behind an IOMMU, coherent memory comes from another allocator.
test('charges-iommu', accel_vm, kwargs: isolation_options,
     args: [field_intx_boot, '--', isolation_programs['charges']])
