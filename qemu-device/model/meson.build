# SPDX-License-Identifier: MIT

model_sources = files('aperture.c', 'bus.c', 'channel.c', 'command.c', 'config.c', 'control.c',
                      'debug.c', 'debug_block.c', 'device.c', 'dma.c', 'event.c', 'inject.c',
                      'kernel.c', 'mmu.c', 'mover.c', 'notify.c', 'profile.c', 'queue.c',
                      'registers.c', 'relocation.c', 'restore.c', 'runqueue.c', 'save.c',
                      'scheduler.c', 'sequence.c', 'side.c', 'space.c', 'state.c', 'stride.c',
                      'timeline.c', 'timer.c', 'vcore.c', 'worker.c')
model_needs = [uapi_dep, core_dep, glib_dep, threads_dep]

model_library = static_library('rvaccel-model', model_sources, dependencies: model_needs, pic: true,
                               gnu_symbol_visibility: 'hidden')

model_dep = declare_dependency(link_with: model_library, include_directories: '.',
                               dependencies: model_needs)
