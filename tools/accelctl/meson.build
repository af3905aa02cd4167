# SPDX-License-Identifier: MIT

dump_decoder_sources = files('decode.c', 'print.c', 'slots.c')
json_sources = files('json.c')

# What accel-cc runs and links, for the doctor to look for.
toolchain_config = configuration_data()
foreach name, path : {'CLANG': clang.full_path(), 'LLD': lld.full_path(), 'LIBC': device_libc,
                      'LIBGCC': libgcc}
  toolchain_config.set_quoted(name, path)
endforeach
toolchain_header = configure_file(output: 'toolchain.h', configuration: toolchain_config)

accelctl = executable(
  'accelctl', 'accelctl.c', 'backends.c', 'dump.c', 'info.c', 'inject.c', 'options.c', 'pci.c',
  'doctor/doctor.c', 'doctor/driver.c', 'doctor/node.c', 'doctor/report.c', 'doctor/system.c',
  'doctor/trial.c',
  'top/clients.c', 'top/cores.c', 'top/frame.c', 'top/screen.c', 'top/show.c', 'top/top.c',
  dump_decoder_sources, json_sources, toolchain_header,
  dependencies: [libaccel_dep, uapi_dep, glib_dep, libdrm_dep, m_dep], kwargs: install_tool)
