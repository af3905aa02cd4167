# SPDX-License-Identifier: MIT

device_headers = []
foreach header : ['rvaccel_image.h', 'rvaccel_isa.h', 'rvaccel_sequence.h']
  device_headers += fs.copyfile('../../../uapi' / header, install: true,
                                install_dir: device_dir / 'include')
endforeach
subdir('accel')
subdir('libaccel')
subdir('libcxx')
