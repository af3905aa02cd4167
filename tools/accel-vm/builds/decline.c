// SPDX-License-Identifier: MIT
/* Says in the log why a build is left to the guest. */
#include <stdio.h>

#include "builds.h"

int decline(const char *format, ...)
{
	char reason[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	/* The reason quotes the guest, and other lines in the log have a meaning. */
	dprintf(LOG_FD, DECLINED_PREFIX "%s\n", g_strdelimit(reason, "\r\n", ' '));
	return DECLINED;
}
