# SPDX-License-Identifier: MIT

subdir('accel-cc')
subdir('accel-bench')
subdir('accelctl')
if have_guest
  subdir('accel-vm')
endif
