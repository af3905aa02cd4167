# SPDX-License-Identifier: MIT

libaccel_include = include_directories('include')
libaccel_private_include = include_directories('.', 'include', '../checksum', '../remote')
install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)

# These read a program's file, and need no device.
loader_sources = files('../checksum/checksum.c', 'program/elf_file.c', 'program/lines.c',
                       'program/notes.c', 'program/variables.c')

libaccel_sources = loader_sources + files(
  '../remote/remote_build.c',
  'base/deadline.c', 'base/error.c', 'base/module.c', 'base/sized.c', 'base/thread.c',
  'backend/choice.c', 'backend/drm.c', 'backend/node.c',
  'driver/address.c', 'driver/failure.c', 'driver/handle.c', 'driver/hooks.c', 'driver/memory.c',
  'driver/queue.c', 'driver/timeline.c', 'driver/unbind.c',
  'program/build.c', 'program/fault.c', 'program/functions.c', 'program/kernel.c',
  'program/lookup.c', 'program/program.c', 'program/run_compiler.c', 'program/shape.c',
  'profile/profile.c', 'profile/recording.c', 'profile/report.c',
  'work/await.c', 'work/core.c', 'work/event.c', 'work/group.c', 'work/group_state.c',
  'work/group_thread.c', 'work/group_wait.c', 'work/interrupt.c', 'work/ordered_failure.c',
  'work/orphan.c', 'work/output.c', 'work/printer.c', 'work/stream.c', 'work/stream_reader.c',
  'work/stream_stacks.c', 'work/stream_state.c', 'work/stream_submit.c', 'work/stream_wait.c',
  'work/unload.c',
  'data/buffer.c', 'data/element.c', 'data/image.c',
  'data/copy/box.c', 'data/copy/callbacks.c', 'data/copy/copy.c', 'data/copy/copy_queue.c',
  'data/copy/cpu.c', 'data/copy/fill.c', 'data/copy/linear.c', 'data/copy/pin_or_stage.c',
  'data/copy/region.c',
  'data/sequence/offset_pointer.c', 'data/sequence/sequence.c', 'data/sequence/transfer.c',
  'data/sharing/dma_buf.c', 'data/sharing/sync_file.c', 'data/sharing/syncobj.c',
  'launch/arguments.c', 'launch/grid.c', 'launch/group_start.c', 'launch/notifier.c',
  'launch/source.c', 'launch/watch.c',
  'current.c', 'find.c', 'open.c',
)
