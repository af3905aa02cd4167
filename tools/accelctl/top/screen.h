/* SPDX-License-Identifier: MIT */
/* The terminal on standard output. Exit, a signal or Ctrl-Z puts it back as it was. */
#ifndef ACCELCTL_SCREEN_H
#define ACCELCTL_SCREEN_H

#include <stdint.h>

#define DEFAULT_WIDTH 80

enum screen_event {
	SCREEN_DEADLINE,
	SCREEN_REDRAW,
	SCREEN_QUIT,
};

void screen_open(void);
void screen_close(void);
unsigned int screen_width(void);
/* Shows as many of the text's lines as fit. */
void screen_draw(const char *text);
/* The deadline is in monotonic microseconds. */
enum screen_event screen_wait(int64_t deadline);

#endif
