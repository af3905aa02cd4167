# SPDX-License-Identifier: MIT

device_headers = []
foreach header : ['rvaccel_image.h', 'rvaccel_isa.h', 'rvaccel_sequence.h']
  device_headers += fs.copyfile('../../../uapi' / header, install: true,
                                install_dir: device_dir / 'include')
endforeach
subdir('accel')
subdir('libaccel')

# The C++ names of the C headers: <cmath> declares what <math.h> does, in namespace std too.
foreach header : ['cassert', 'cfloat', 'climits', 'cmath', 'cstddef', 'cstdint', 'cstdio',
                  'cstdlib', 'cstring', 'new']
  device_headers += fs.copyfile(header, install: true, install_dir: device_dir / 'include')
endforeach
