# SPDX-License-Identifier: MIT

model_sources = files(
  'base/config.c', 'base/inject.c', 'base/notify.c', 'scheduler/pool.c', 'scheduler/runqueue.c',
  'scheduler/scheduler.c', 'scheduler/timer.c', 'memory/bus.c', 'memory/code_bounds.c',
  'memory/dram.c', 'memory/mmu.c', 'memory/space.c', 'memory/timeline.c', 'dma/copy.c',
  'dma/sequence.c', 'dma/side.c', 'dma/stride.c', 'vcore/aperture.c', 'vcore/channel.c',
  'vcore/profile.c', 'vcore/run.c', 'vcore/triggers.c', 'vcore/vcore.c', 'queue/event.c',
  'queue/queue.c', 'debug/block.c', 'debug/halt.c', 'descriptors/launch.c', 'descriptors/ring.c',
  'descriptors/transfer.c', 'save/port.c', 'save/restore.c', 'save/save.c', 'control/command.c',
  'control/control.c', 'control/registers.c', 'control/worker.c', 'model.c')
model_needs = [uapi_dep, core_dep, glib_dep, threads_dep]

model_library = static_library('rvaccel-model', model_sources, dependencies: model_needs, pic: true,
                               gnu_symbol_visibility: 'hidden')

model_dep = declare_dependency(link_with: model_library, include_directories: '.',
                               dependencies: model_needs)
