# SPDX-License-Identifier: MIT

emu_sources = files('arena.c', 'config.c', 'device.c', 'file.c', 'memory.c', 'module.c', 'queue.c',
                    'space.c', 'submit.c', 'timeline.c',
                    '../../../kernel/rvaccel_op.c', '../../../kernel/rvaccel_page_table.c')
