# SPDX-License-Identifier: MIT

monitor_kernels = custom_target(
  input: 'kernels.S', output: 'kernels.bin', depfile: 'kernels.d',
  command: [ioctl_clang, '--target=riscv64-unknown-elf', '-march=rv64gc',
            '-Wl,--oformat=binary,--entry=0'])
monitor_client = declare_dependency(include_directories: '../power', link_with: power_common,
                                    dependencies: power_client)
monitor_common = static_library('monitor', 'monitor.c', dependencies: monitor_client)
monitor_test = {'suite': 'monitor', 'protocol': 'tap', 'timeout': 400, 'depends': monitor_kernels}
monitor_env = {'TEST_KERNELS': monitor_kernels.full_path()}

# They share the boots of the power suite, and of the ioctl suite on the debug kernel.
foreach name : ['device', 'fdinfo', 'tracepoints']
  # The harness's EXPECT_EQ() compares its operands in whatever types they have.
  program = executable(name, name + '.c', c_args: '-Wno-sign-compare', link_with: monitor_common,
                       dependencies: monitor_client)
  test(name, accel_vm, args: [power_boot, '--', program], kwargs: monitor_test,
       env: monitor_env + {'TEST_CLUSTERS': '1', 'TEST_CLUSTER_CORES': '3', 'TEST_MEMORY_GIB': '1'})
  if name != 'tracepoints'
    test(name + '-debug', accel_vm, args: [ioctl_debug_boot, '--', program], kwargs: monitor_test,
         env: monitor_env + {'TEST_CLUSTERS': '2', 'TEST_CLUSTER_CORES': '4',
                             'TEST_MEMORY_GIB': '4'})
  endif
endforeach
