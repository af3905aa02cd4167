# SPDX-License-Identifier: MIT

device_headers = [fs.copyfile('../../../uapi/rvaccel_isa.h')]
device_headers += fs.copyfile('../../../uapi/rvaccel_image.h')
device_headers += fs.copyfile('../../../uapi/rvaccel_sequence.h')
subdir('accel')
subdir('libaccel')

# The C++ names of the C headers: <cmath> declares what <math.h> does, in namespace std too.
foreach header : ['cassert', 'cfloat', 'climits', 'cmath', 'cstddef', 'cstdint', 'cstdio',
                  'cstdlib', 'cstring', 'new']
  device_headers += fs.copyfile(header)
endforeach
