# SPDX-License-Identifier: MIT

dump_decoder_sources = files('decode.c', 'print.c', 'slots.c')

accelctl = executable('accelctl', 'accelctl.c', 'backends.c', 'dump.c', 'info.c', 'inject.c',
                      'options.c', dump_decoder_sources,
                      dependencies: [libaccel_dep, uapi_dep], kwargs: install_tool)
