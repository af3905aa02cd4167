# SPDX-License-Identifier: MIT

# What accel-cc runs and links, and accelctl doctor looks for.
toolchain_config = configuration_data({'DEVICE_FLAGS': '"' + '", "'.join(device_flags) + '"'})
foreach name, path : {
  'CLANG': clang.full_path(), 'LLD': lld.full_path(), 'LIBC': device_libc, 'LIBGCC': libgcc,
  'LIBC_HEADERS': picolibc_include, 'LIBCXX_HEADERS': libcxx_include,
  'CLANG_HEADERS': run_command(clang, '-print-resource-dir', check: true).stdout().strip(),
}
  toolchain_config.set_quoted(name, path)
endforeach
configure_file(output: 'toolchain.h', configuration: toolchain_config)

tools_common_dep = declare_dependency(
  link_with: static_library('tools-common', 'fail.c', 'sysinfo.c', dependencies: glib_dep),
  include_directories: '..', dependencies: glib_dep)
json_dep = declare_dependency(
  sources: files('json.c'),
  dependencies: [tools_common_dep, dependency('json-c', version: '>= 0.15', include_type: 'system')])
