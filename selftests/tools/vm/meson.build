# SPDX-License-Identifier: MIT

helpers = [shared_module('mock-kvm', 'mock-kvm.c', override_options: ['b_sanitize=none'])]
macros = [path_macro.format('KERNEL_CONFIG', kernel_build / '.config'),
          path_macro.format('MOCK_KVM', helpers[0].full_path())]
foreach name : ['appends', 'file-operations', 'follow-appends', 'store-mapped', 'truncate-mapped']
  helpers += executable(name, name + '.c', dependencies: harness_dep)
  macros += path_macro.format(name.underscorify().to_upper(), helpers[-1].full_path())
endforeach

foreach name : ['accelerator', 'device-gdb', 'driver-gdb', 'files', 'kernel-options', 'shell']
  test(name, executable(name, name + '.c', c_args: macros, dependencies: harness_dep),
       depends: [accel_vm, helpers], kwargs: plain_test)
endforeach

backend_tests += {'name': 'buffer-files',
                  'program': executable('buffer-files', 'buffer-files.c',
                                        dependencies: [harness_dep, libaccel_dep])}

# It asks the host as libaccel does, so that a declined build need not be compiled in the guest.
test('host-builds', accel_vm, kwargs: tools_test, args: [
  two_devices_boot, '--',
  executable('host-builds', 'host-builds.c', '../../../lib/remote/remote_build.c',
             include_directories: '../../../lib/remote', dependencies: [harness_dep, libaccel_dep])])

test('own-kernel', files('own-kernel.sh'), kwargs: tools_test + slow,
     args: [kernel_build, kernel_modules, fs.parent(kernel_image) / 'bzImage'])
