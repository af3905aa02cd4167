# SPDX-License-Identifier: MIT

device_headers += fs.copyfile('../../../include/libaccel/shapes.h')
