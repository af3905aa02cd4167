# SPDX-License-Identifier: MIT

model_kernels = custom_target(
  input: 'kernels.S', output: 'kernels.bin', depfile: 'kernels.d',
  command: [clang, '--target=riscv64-unknown-elf', '-march=rv64gc', '-nostdlib',
            '--ld-path=' + lld.full_path(), '-Wl,--oformat=binary,--entry=0',
            '-I', meson.project_source_root() / 'uapi', '-MD', '-MF', '@DEPFILE@',
            '@INPUT@', '-o', '@OUTPUT@'])

model_rig = static_library('rig', 'driver.c', 'host.c',
                           c_args: '-DKERNELS="@0@"'.format(model_kernels.full_path()),
                           dependencies: model_dep)

foreach name : ['commands', 'cores', 'debugging', 'garbage', 'injection', 'isolation', 'memory',
                'profiles', 'queues', 'regions', 'registers', 'saving', 'scheduler', 'sequences',
                'starts', 'stopping', 'suspend']
  test(name, executable(name, name + '.c', link_with: model_rig,
                        dependencies: [harness_dep, model_dep]),
       suite: 'model', protocol: 'tap', timeout: 120, depends: model_kernels)
endforeach

if have_qemu
  test('properties', find_program('properties.sh'), args: [qemu_dir, qemu_module],
       suite: 'model', protocol: 'tap', timeout: 120, depends: qemu_module)
endif
