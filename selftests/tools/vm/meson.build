# SPDX-License-Identifier: MIT

mock_kvm = shared_module('mock-kvm', 'mock-kvm.c', override_options: ['b_sanitize=none'])

foreach name : ['accelerator', 'device-gdb', 'driver-gdb', 'kernel-options', 'shell']
  program = executable(name, name + '.c', dependencies: tools_test_dep,
                       c_args: ['-DKERNEL_CONFIG="@0@"'.format(kernel_build / '.config'),
                                '-DMOCK_KVM="@0@"'.format(mock_kvm.full_path())])
  test(name, program, depends: [accel_vm, mock_kvm], suite: 'vm', protocol: 'tap', timeout: 600)
endforeach

file_operations = executable('file-operations', 'file-operations.c', dependencies: glib_dep)
follow_appends = executable('follow-appends', 'follow-appends.c', dependencies: glib_dep)
store_mapped = executable('store-mapped', 'store-mapped.c', dependencies: glib_dep)
truncate_mapped = executable('truncate-mapped', 'truncate-mapped.c', dependencies: glib_dep)
test('files',
     executable('files', 'files.c', dependencies: tools_test_dep,
                c_args: ['-DFILE_OPERATIONS="@0@"'.format(file_operations.full_path()),
                         '-DFOLLOW_APPENDS="@0@"'.format(follow_appends.full_path()),
                         '-DSTORE_MAPPED="@0@"'.format(store_mapped.full_path()),
                         '-DTRUNCATE_MAPPED="@0@"'.format(truncate_mapped.full_path())]),
     depends: [accel_vm, file_operations, follow_appends, store_mapped, truncate_mapped],
     suite: 'vm', protocol: 'tap', timeout: 900)

backend_tests += {'suite': 'vm', 'name': 'buffer-files',
                  'program': executable('buffer-files', 'buffer-files.c',
                                        dependencies: [harness_dep, libaccel_dep])}

test('own-kernel', find_program('own-kernel.sh'),
     args: [kernel_build, kernel_modules, fs.parent(kernel_image) / 'bzImage'], depends: accel_vm,
     suite: ['vm', 'slow'], protocol: 'tap', timeout: 1800)
