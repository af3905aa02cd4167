// SPDX-License-Identifier: MIT
#include "injection.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "system.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define FAIL_PAGES "/sys/kernel/debug/fail_page_alloc/"

static __thread int fail_nth;

static void set_filter(const char *filter, const char *bound, uint64_t address)
{
	static const char *const kinds[] = { FAILSLAB, FAIL_PAGES };
	char path[96], text[32];

	snprintf(text, sizeof(text), "%#" PRIx64, address);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		snprintf(path, sizeof(path), "%s%s-%s", kinds[i], filter, bound);
		set_attribute(path, text);
	}
}

/* A function ends at the next symbol, and a module's are not in order. */
static void filter_function(const char *filter, const char *function)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	uint64_t start = 0, end = UINT64_MAX;
	char line[512], name[512];

	while (symbols && !start && fgets(line, sizeof(line), symbols))
		if (sscanf(line, "%*s %*s %511s", name) == 1 && !strcmp(name, function))
			start = strtoull(line, NULL, 16);
	if (!start)
		errx(EXIT_FAILURE, "the kernel has no %s()", function);

	rewind(symbols);
	while (fgets(line, sizeof(line), symbols)) {
		uint64_t address = strtoull(line, NULL, 16);

		if (address > start && address < end)
			end = address;
	}
	fclose(symbols);
	set_filter(filter, "start", start);
	set_filter(filter, "end", end);
}

void injection_confine(const char *function)
{
	if (function) {
		filter_function("require", function);
	} else {
		set_filter("require", "start", 0);
		set_filter("require", "end", UINT64_MAX);
	}
}

/* kmemleak allocates a record beside each allocation, which would only double the rounds. */
static void spare_kmemleak(void)
{
	glob_t caches = {};

	glob("/sys/kernel/slab/*/failslab", 0, NULL, &caches);
	if (!caches.gl_pathc)
		errx(EXIT_FAILURE, "no slab cache can be made to fail");
	for (size_t i = 0; i < caches.gl_pathc; i++)
		if (!strstr(caches.gl_pathv[i], "kmemleak"))
			set_attribute(caches.gl_pathv[i], "1");
	globfree(&caches);
	set_attribute(FAILSLAB "cache-filter", "Y");
}

void injection_init(void)
{
	if (!read_number(FAILSLAB "verbose", ""))
		return;
	/* DMA API checking turns itself off for good if its own allocation fails. */
	filter_function("reject", "add_dma_entry");
	spare_kmemleak();
	set_attribute(FAILSLAB "ignore-gfp-wait", "N");
	set_attribute(FAIL_PAGES "ignore-gfp-wait", "N");
	set_attribute(FAIL_PAGES "ignore-gfp-highmem", "N");
	set_attribute(FAIL_PAGES "min-order", "0");
	set_attribute(FAIL_PAGES "verbose", "0");
	set_attribute("/sys/kernel/debug/fail_usercopy/verbose", "0");
	set_attribute(FAILSLAB "verbose", "0");
}

void injection_arm(unsigned int nth)
{
	char text[16];

	fail_nth = MUST(or_errno(open("/proc/thread-self/fail-nth", O_RDWR)));
	MUST(or_errno(write(fail_nth, text, snprintf(text, sizeof(text), "%u", nth))));
}

bool injection_disarm(void)
{
	/* The injected failure may hit either of these calls, which also disarms it. */
	char left = '1';
	bool happened = read(fail_nth, &left, 1) == 1 && left == '0';

	if (write(fail_nth, "0", 1) < 0 && errno != EFAULT)
		err(EXIT_FAILURE, "fail-nth");
	close(fail_nth);
	return happened;
}
