# SPDX-License-Identifier: MIT
# libaccel, the emu backend and the model under ThreadSanitizer. The suite "sanitizers" has no
# folder: other suites build their own programs again with these keyword arguments.

tsan = {'override_options': ['b_sanitize=thread', 'optimization=1'], 'build_by_default': false}

# libaccel loads the backend from its own directory, so these two find each other.
tsan_libaccel = shared_library(
  'accel-tsan', libaccel_sources, include_directories: libaccel_private_include,
  dependencies: [uapi_dep, libdrm_dep, libelf_dep, threads_dep, zlib_dep],
  link_args: '-Wl,--version-script=' + libaccel_map[0].full_path(), link_depends: libaccel_map,
  kwargs: tsan)
tsan_emu = shared_module(
  'accel-emu', emu_sources, model_sources, core_sources,
  # The sanitizer does not model fences, and gcc warns of each.
  c_args: [core_args, '-Wno-tsan'],
  dependencies: emu_dep,
  gnu_symbol_visibility: 'hidden', kwargs: tsan)

tsan_program = tsan + {'link_with': tsan_libaccel}
tsan_test = {
  'suite': ['sanitizers', 'slow'], 'protocol': 'tap', 'timeout': 900, 'depends': tsan_emu,
  'env': {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': 'threads=3', 'G_SLICE': 'always-malloc',
          'TSAN_OPTIONS': 'halt_on_error=1'},
}
