// SPDX-License-Identifier: MIT
#include "fail.h"

#include <stdio.h>

int failure_status = EXIT_FAILURE;

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		fail_errno("cannot write the output");
}
