# SPDX-License-Identifier: MIT

device_headers += fs.copyfile('../../../accel/include/libaccel/shapes.h', install: true,
                              install_dir: device_dir / 'include/libaccel')
