// SPDX-License-Identifier: MIT
/* Sorting and searching, whose branches are hard to predict. */
#include "workloads.h"

#define ITEMS 32768
#define SHORT_RUN 12
#define SORTED_ITEMS 262144
#define SEARCHES 10000

struct heap {
	uint32_t *items;
	size_t count;
};

static void insertion_sort(int32_t *items, int count)
{
	for (int i = 1; i < count; i++) {
		const int32_t item = items[i];
		int at = i;

		for (; at > 0 && items[at - 1] > item; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void quicksort(int32_t *items, int count)
{
	int low = 0, high = count - 1;
	int32_t pivot;

	if (count <= SHORT_RUN) {
		insertion_sort(items, count);
		return;
	}
	pivot = items[count / 2];
	while (low <= high) {
		while (items[low] < pivot)
			low++;
		while (items[high] > pivot)
			high--;
		if (low <= high) {
			const int32_t item = items[low];

			items[low++] = items[high];
			items[high--] = item;
		}
	}
	quicksort(items, high + 1);
	quicksort(items + low, count - low);
}

double workload_quicksort(void *memory, uint64_t rounds)
{
	int32_t *items = memory;
	uint64_t seed = 9, checksum = 0;

	for (uint64_t round = 0; round < rounds; round++) {
		for (int i = 0; i < ITEMS; i++)
			items[i] = (int32_t)(next_random(&seed) >> 1);
		quicksort(items, ITEMS);
		for (int i = 0; i < ITEMS; i++)
			checksum = add_to_checksum(checksum, (uint64_t)items[i]);
	}
	return exact_checksum(checksum);
}

static void heap_push(struct heap *heap, uint32_t item)
{
	size_t at = heap->count++;

	for (; at && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
}

static uint32_t heap_pop(struct heap *heap)
{
	const uint32_t least = heap->items[0], last = heap->items[--heap->count];
	size_t at = 0;

	for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
		if (child + 1 < heap->count && heap->items[child + 1] < heap->items[child])
			child++;
		if (last <= heap->items[child])
			break;
		heap->items[at] = heap->items[child];
		at = child;
	}
	heap->items[at] = last;
	return least;
}

double workload_heap(void *memory, uint64_t rounds)
{
	struct heap heap = { memory, 0 };
	uint64_t seed = 10, checksum = 0;

	for (uint64_t round = 0; round < rounds; round++) {
		for (int i = 0; i < ITEMS; i++)
			heap_push(&heap, next_random(&seed));
		while (heap.count)
			checksum = add_to_checksum(checksum, heap_pop(&heap));
	}
	return exact_checksum(checksum);
}

static size_t lower_bound(const uint32_t *items, size_t count, uint32_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (items[middle] < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

double workload_search(void *memory, uint64_t rounds)
{
	uint32_t *items = memory, greatest = 0;
	uint64_t seed = 11, checksum = 0;

	for (int i = 0; i < SORTED_ITEMS; i++) {
		greatest += next_random(&seed) % 16 + 1;
		items[i] = greatest;
	}
	for (uint64_t i = 0; i < rounds * SEARCHES; i++) {
		const uint32_t key = next_random(&seed) % greatest;

		checksum = add_to_checksum(checksum, lower_bound(items, SORTED_ITEMS, key));
	}
	return exact_checksum(checksum);
}
