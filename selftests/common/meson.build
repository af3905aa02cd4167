# SPDX-License-Identifier: MIT
# All that a suite may use besides its own folder and the product.

# What a test may run or load without naming it.
product = [libaccel, libaccel_modules, accel_cc, accelctl, have_guest ? accel_vm : []]
emu_env = {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''}
python_env = {'PYTHONPATH': meson.current_source_dir(), 'PYTHONDONTWRITEBYTECODE': '1'}

# Keyword arguments for a custom_target() that compiles device code. With the target among its
# sources, an executable is never built without the code that it loads.
device_program = {'output': '@BASENAME@.elf', 'depfile': '@BASENAME@.d',
                  'command': accel_cc_command + ['-I', meson.current_source_dir() / 'rig']}
# The same for assembly, which becomes raw code without libaccel's runtime.
raw_program = {
  'output': '@BASENAME@.bin', 'depfile': '@BASENAME@.d',
  'command': [clang, '--target=riscv64-unknown-elf', '-march=rv64gc', '-Werror', '-nostdlib',
              '--ld-path=' + lld.full_path(), '-Wl,--oformat=binary,--entry=0',
              '-I', meson.project_source_root() / 'uapi', '-MD', '-MF', '@DEPFILE@', '@INPUT@',
              '-o', '@OUTPUT@'],
}
# Defines a macro as a target's path: path_macro.format('NAME', target.full_path()).
path_macro = '-D@0@="@1@"'

harness_dep = declare_dependency(
  compile_args: ['-isystem', meson.current_source_dir() / 'include',
                 '-isystem', get_option('kselftest'),
                 # The harness's EXPECT_EQ() compares its operands in whatever types they have.
                 '-Wno-sign-compare', '-Wno-missing-field-initializers',
                 path_macro.format('SOURCE_ROOT', meson.project_source_root()),
                 path_macro.format('BUILD_ROOT', meson.project_build_root())],
  include_directories: '.',
  link_with: static_library('common', 'other_drivers.c', 'process.c',
                            dependencies: [glib_dep, libdrm_dep]),
  dependencies: [glib_dep, m_dep, threads_dep, uapi_dep])

pretend_module = shared_module('pretend', 'pretend.c',
                               dependencies: [libaccel_dep.partial_dependency(includes: true),
                                              libdrm_dep.partial_dependency(compile_args: true),
                                              uapi_dep])
pretend_dep = declare_dependency(
  compile_args: path_macro.format('PRETEND_MODULE', pretend_module.full_path()))
product += pretend_module

# rig/: libaccel, with a device open and the program at KERNELS_PATH loaded. rig_dep leaves that
# macro to the suite, and the other two define it.
rig_dep = declare_dependency(include_directories: ['rig', libaccel_include],
                             dependencies: harness_dep)
rig_kernels_source = files('rig/kernels.c')
rig_kernels = custom_target(input: rig_kernels_source, kwargs: device_program)
rig_kernels_dep = declare_dependency(
  compile_args: path_macro.format('KERNELS_PATH', rig_kernels.full_path()), sources: rig_kernels,
  dependencies: rig_dep)
stream_kernels = custom_target(input: 'rig/stream_kernels.c', kwargs: device_program)
stream_kernels_dep = declare_dependency(
  compile_args: path_macro.format('KERNELS_PATH', stream_kernels.full_path()),
  sources: stream_kernels, dependencies: rig_dep)

# il-cases/: a table of instruction streams and their results.
il_cases_sources = files('il-cases/control_cases.c', 'il-cases/float_cases.c',
                         'il-cases/integer_cases.c', 'il-cases/memory_cases.c',
                         'il-cases/operand_cases.c')
il_cases_include = include_directories('il-cases')

subdir('client')
subdir('mock-host')
subdir('oracle')
subdir('tsan')

# Boots that several suites share. Programs with the same options run in one guest.
small_device = 'clusters=1,cores=2,memory=64M,threads=1'
large_device = 'clusters=8,cores=8'
small_and_large_boot = ['--root', '--device', small_device, '--device', large_device]
# With one host thread, only preemption lets other work run. High priority needs root.
one_thread = {'devices': ['threads=1'], 'root': true}
two_devices = {'devices': ['memory=64M', 'memory=64M'], 'root': true}
two_devices_boot = ['--root', '--device', 'memory=64M', '--device', 'memory=64M']

crowded_device = 'clusters=8,cores=8,memory=64M,ring-size=256'
crowded_boot = ['--root', '--device', crowded_device, '--device', crowded_device + ',vectors=2',
                '--device', crowded_device + ',msix=off']
intx_boot = ['--root', '--iommu', '--append', 'pci=nomsi', '--device', crowded_device]

# iomem=relaxed lets a test reach registers and memory behind the driver's back. A test of suspend
# makes the kernel busy-wait, which a slow machine stretches until it looks like a lockup.
sleepy_boot = ['--root', '--memory', '512M', '--device', 'clusters=1,cores=3,threads=1,memory=1G',
               '--append', 'iomem=relaxed nosoftlockup rcupdate.rcu_cpu_stall_suppress=1']
ioctl_devices = ['--device', 'ring-size=256', '--device', 'memory=34M,ring-size=64']
# An IOMMU changes what the DMA API answers.
debug_boot = ['--root', '--debug-kernel', '--iommu', '--append', 'iomem=relaxed', ioctl_devices]
