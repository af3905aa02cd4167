# SPDX-License-Identifier: MIT

foreach header : ['atomic.h', 'cuda.h', 'cuda_math.h', 'cuda_names.h', 'cuda_vector.h',
                  'device.h', 'image.h', 'grid.h', 'sections.h', 'sequence.h', 'warp.h',
                  'overloads.h', 'vector.h']
  device_headers += fs.copyfile(header, install: true, install_dir: device_dir / 'include/accel')
endforeach
