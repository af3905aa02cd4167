// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[ERROR_MESSAGE_SIZE];

const char *accel_last_error(void)
{
	return last_error;
}

void accel_set_last_error(const char *format, ...)
{
	char message[ERROR_MESSAGE_SIZE];
	va_list args;

	/* An argument may be the last error itself. */
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(last_error, message, strlen(message) + 1);
}

void error_set_cause(int result, const char *format, ...)
{
	char action[ERROR_MESSAGE_SIZE], meaning[128];
	va_list args;

	va_start(args, format);
	vsnprintf(action, sizeof(action), format, args);
	va_end(args);
	accel_set_last_error("%s: %s", action, strerror_r(-result, meaning, sizeof(meaning)));
}

int accel_check_at(int result, const char *file, int line)
{
	if (result < 0)
		accel_set_last_error("%s:%d: %s", file, line, last_error);
	return result;
}
