# SPDX-License-Identifier: MIT
accel_vm = find_program('false')
