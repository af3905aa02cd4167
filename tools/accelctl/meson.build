# SPDX-License-Identifier: MIT

dump_decoder_sources = files('dump/decode.c', 'dump/descriptors.c', 'dump/print.c')

accelctl = executable(
  'accelctl', 'backends.c', 'info.c', 'inject.c', 'main.c', 'options.c', 'pci.c',
  'doctor/doctor.c', 'doctor/driver.c', 'doctor/node.c', 'doctor/report.c', 'doctor/system.c',
  'doctor/test_kernel.c', 'dump/dump.c', dump_decoder_sources,
  'top/clients.c', 'top/cores.c', 'top/format.c', 'top/frame.c', 'top/screen.c', 'top/top.c',
  dependencies: [libaccel_dep, uapi_dep, json_dep, libdrm_dep, m_dep], kwargs: install_tool)
