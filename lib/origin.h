/* SPDX-License-Identifier: MIT */
/* Files that are installed with the library, and move with it. */
#ifndef ACCEL_ORIGIN_H
#define ACCEL_ORIGIN_H

/* Makes a path from the library's directory absolute. The caller frees it. */
int origin_path(const char *relative, char **path);

#endif
