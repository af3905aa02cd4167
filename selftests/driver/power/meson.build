# SPDX-License-Identifier: MIT

power_kernels = custom_target(
  input: 'kernels.S', output: 'kernels.bin', depfile: 'kernels.d',
  command: [ioctl_clang, '--target=riscv64-unknown-elf', '-march=rv64gc',
            '-Wl,--oformat=binary,--entry=0'])
power_client = declare_dependency(include_directories: '../ioctl', link_with: ioctl_client,
                                  dependencies: ioctl_deps)
power_common = static_library('power', 'load.c', 'sleep.c', dependencies: power_client)

power_programs = {}
foreach name : ['puppet', 'runtime', 'suspend']
  # The harness's EXPECT_EQ() compares its operands in whatever types they have.
  power_programs += {name: executable(name, name + '.c', c_args: '-Wno-sign-compare',
                                      link_with: power_common, dependencies: power_client)}
endforeach

power_test = {'suite': 'power', 'protocol': 'tap', 'timeout': 900, 'depends': power_kernels,
              'env': {'TEST_KERNELS': power_kernels.full_path()}}
power_device = ['--device', 'clusters=1,cores=3,threads=1,memory=1G']

# iomem=relaxed lets suspend.c look at memory that no buffer owns. Its long sleep is a busy wait
# of the kernel's, which a slow machine stretches until it looks like a lockup.
power_append = 'iomem=relaxed nosoftlockup rcupdate.rcu_cpu_stall_suppress=1'
# The monitor suite shares this boot.
power_boot = ['--root', '--memory', '512M', '--append', power_append, power_device]
foreach name : ['runtime', 'suspend']
  test(name, accel_vm, kwargs: power_test, args: [power_boot, '--', power_programs[name]])
endforeach

test('machine', find_program('machine.py'), args: [accel_vm, power_programs['puppet']],
     kwargs: power_test + {'env': power_test['env'] + {'TEST_TAKES_VM_OPTIONS': '1'}})
