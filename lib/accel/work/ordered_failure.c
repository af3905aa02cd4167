// SPDX-License-Identifier: MIT
#include "work/ordered_failure.h"

#include <stdlib.h>

#include "driver/handle.h"

struct ordered_failure {
	LIST_ENTRY(ordered_failure) link;
	struct point failed;
	uint64_t from;
};

static void drop(struct ordered_failure *entry)
{
	LIST_REMOVE(entry, link);
	point_release(&entry->failed);
	free(entry);
}

static bool applies(const struct ordered_failure *entry, uint64_t until)
{
	return entry->from <= until && !entry->failed.timeline->collected;
}

/* Points come in order, so an entry that is there already covers the new one. */
void ordered_failures_add(struct ordered_failures *list, struct point failed, uint64_t from)
{
	struct ordered_failure *entry, *next;

	LIST_FOREACH_SAFE(entry, list, link, next) {
		if (entry->failed.timeline == failed.timeline)
			return;
		if (entry->failed.timeline->collected)
			drop(entry);
	}
	entry = malloc(sizeof(*entry));
	if (!entry)
		return;
	entry->failed = point_copy(failed);
	entry->from = from;
	LIST_INSERT_HEAD(list, entry, link);
}

void ordered_failures_inherit(struct ordered_failures *list, const struct ordered_failures *other,
			      uint64_t until, uint64_t from)
{
	const struct ordered_failure *entry;

	LIST_FOREACH(entry, other, link) {
		if (applies(entry, until))
			ordered_failures_add(list, entry->failed, from);
	}
}

struct point ordered_failures_find(const struct ordered_failures *list, uint64_t until)
{
	const struct ordered_failure *entry;

	LIST_FOREACH(entry, list, link) {
		if (applies(entry, until))
			return entry->failed;
	}
	return (struct point){ 0 };
}

void ordered_failures_clear(struct ordered_failures *list)
{
	struct ordered_failure *entry, *next;

	LIST_FOREACH_SAFE(entry, list, link, next)
		drop(entry);
}
