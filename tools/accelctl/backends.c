// SPDX-License-Identifier: MIT
/* accelctl backends */
#include <accel.h>
#include <stdio.h>
#include <string.h>

#include "accelctl.h"

bool run_backends(int argc, char **argv)
{
	const char *active = NULL;
	bool ok;

	refuse_arguments(argc, argv);
	ok = !accel_backend_get_active(&active);
	if (!ok)
		warnx("%s", accel_last_error());
	for (unsigned int i = 0; i < accel_backend_count(); i++) {
		const char *name = accel_backend_name(i);

		printf("%s%s: %s\n", name, ok && !strcmp(name, active) ? " (active)" : "",
		       accel_backend_check(name) ? accel_last_error() : "available");
	}
	return ok;
}
