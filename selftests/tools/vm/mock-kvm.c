// SPDX-License-Identifier: MIT
/* Preloaded, this puts the current directory's "kvm" in the place of /dev/kvm. */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

int open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	return openat(AT_FDCWD, strcmp(path, "/dev/kvm") ? path : "kvm", flags, mode);
}
