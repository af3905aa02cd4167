# SPDX-License-Identifier: MIT

foreach header : ['atomic.h', 'device.h', 'sections.h']
  device_headers += fs.copyfile(header)
endforeach
