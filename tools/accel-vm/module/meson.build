# SPDX-License-Identifier: MIT

guest_module = custom_target('accel_vm_files.ko', output: 'accel_vm_files.ko',
                             depfile: 'accel_vm_files.ko.d', command: build_module)
