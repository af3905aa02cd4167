# SPDX-License-Identifier: MIT
# Tests from other suites, with libaccel, the emu backend and the model under ThreadSanitizer.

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

tsan_stream_kernels = stream_kernels['stream_kernels.c']
tsan_lib_test = {'c_args': lib_test_args, 'depends': lib_test_programs}
tsan_stream_test = {
  'c_args': ['-Wno-sign-compare', '-DKERNELS_PATH="@0@"'.format(tsan_stream_kernels.full_path())],
  'depends': tsan_stream_kernels,
}
tsan_tests = {
  'lib/lib/bursts': tsan_lib_test,
  'lib/lib/groups': tsan_lib_test,
  'lib/lib/interrupts': tsan_lib_test,
  'lib/lib/faults': tsan_lib_test,
  'lib/streams/failures': tsan_stream_test,
  'lib/streams/launches': tsan_stream_test,
  # That one case needs a device with a single thread.
  'lib/streams/order': tsan_stream_test + {'args': ['-T', 'high_priority_overtakes_queued_work']},
}
if have_guest
  tsan_tests += {'driver/field/crowds': {
    'c_args': [lib_test_args, '-DFIELD_KERNELS_PATH="@0@"'.format(field_kernels.full_path())],
    'depends': [lib_test_programs, field_kernels],
    'args': ['-t', 'eight_threads_free_their_buffers_before_their_work_is_done'],
  }}
endif

foreach path, entry : tsan_tests
  name = 'tsan-' + fs.name(path)
  test(name,
       executable(name, '../..' / path + '.c', c_args: entry['c_args'], link_with: tsan_libaccel,
                  include_directories: libaccel_include,
                  dependencies: [tools_test_dep, uapi_dep, threads_dep, m_dep], kwargs: tsan),
       args: entry.get('args', []), depends: [entry['depends'], tsan_emu],
       env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': 'threads=3',
             'G_SLICE': 'always-malloc', 'TSAN_OPTIONS': 'halt_on_error=1'},
       suite: 'sanitizers', protocol: 'tap', timeout: 600)
endforeach
