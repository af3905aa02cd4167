// SPDX-License-Identifier: MIT
/* Prints the source of some random kernels. */
#include <stdio.h>

#include "process.h"
#include "program.h"

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: write-kernels FIRST_SEED COUNT");
	fputs(generate_file(atoi(argv[1]), atoi(argv[2])), stdout);
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
