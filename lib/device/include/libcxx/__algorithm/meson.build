# SPDX-License-Identifier: MIT

device_headers += fs.copyfile('sort.h', install: true,
                              install_dir: device_dir / 'include/libcxx/__algorithm')
