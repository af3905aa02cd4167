/* SPDX-License-Identifier: MIT */
#ifndef ACCELCTL_H
#define ACCELCTL_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/fail.h"

#define NEEDS_ROOT "run it with sudo, or with accel-vm --root"

/* Each command gets its own name as argv[0], and prints the reason if it returns false. */
bool run_backends(int argc, char **argv);
bool run_doctor(int argc, char **argv);
bool run_dump(int argc, char **argv);
bool run_info(int argc, char **argv);
bool run_inject(int argc, char **argv);
bool run_top(int argc, char **argv);

/* options.c: these exit if the command line is wrong. */
/* Refuses any argument that next_option() has not consumed. */
void refuse_arguments(int argc, char **argv);
/* Returns the option's value in the table, or -1 after the last. */
int next_option(int argc, char **argv, const struct option *options);
/* Returns the one argument that follows the options, or NULL. */
const char *only_operand(int argc, char **argv);
unsigned int parse_number(const char *option, const char *text, unsigned int most);
/* Returns microseconds. */
int64_t parse_seconds(const char *option, const char *text);

#endif
