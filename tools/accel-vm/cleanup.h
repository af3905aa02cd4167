/* SPDX-License-Identifier: MIT */
/* What accel-vm changes on the host, and must undo however it ends. */
#ifndef ACCEL_VM_CLEANUP_H
#define ACCEL_VM_CLEANUP_H

#include <stdbool.h>
#include <stdint.h>
#include <termios.h>

/* Registers a file or directory for cleanup_run() to remove. */
void cleanup_add(const char *path);
void cleanup_run(void);

/* terminal.c */
const struct termios *terminal_make_raw(void);
bool terminal_is_raw(void);
void terminal_restore(void);
void terminal_suspend(void);
uint32_t terminal_window(void);

#endif
