# SPDX-License-Identifier: MIT

foreach header : ['atomic.h', 'device.h', 'image.h', 'sections.h', 'vector.h']
  device_headers += fs.copyfile(header)
endforeach
