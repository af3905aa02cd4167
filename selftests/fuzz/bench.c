// SPDX-License-Identifier: MIT
#include "bench.h"

#define THREADS 2
#define BARRIER_ROUNDS 2
#define MAX_NEW_BYTES 512

struct bench bench;

static uint8_t *scattered_ram;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	rig_create(THREADS, "interpreter", true);
	scattered_ram = rig.scattered;
	return 0;
}

/* The usual mutations lengthen a script slowly, so some cut it and give it a new random end. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	size_t kept, added;

	if (below(random, 4))
		return LLVMFuzzerMutate(data, size, most);
	kept = below(random, MIN(size, most) + 1);
	added = below(random, MIN(MAX_NEW_BYTES, most - kept) + 1);
	randomise(random, data + kept, added);
	return kept + added;
}

static void open_device(void)
{
	rig_enable(CORES + 1);
	space_open(&bench.space);
	bench.queue = queue_open(&bench.space, BENCH_CORES, 4);
}

void bench_begin(struct input *input)
{
	rig.scattered = take_one_in(input, 2) ? scattered_ram : NULL;
	open_device();
}

void bench_end(void)
{
	rig_reset();
	for (uint32_t vector = 0; vector <= CORES; vector++)
		g_assert_false(model_interrupt_pending(rig.model, vector));
	for (size_t i = 0; i < PAGE / sizeof(*bench.space.data); i++)
		g_assert_cmphex(bench.space.data[i], ==, 0);

	open_device();
	g_assert_cmpuint(run_kernel(&bench.queue, KERNEL_BARRIER, DATA, BARRIER_ROUNDS), ==, 0);
	g_assert_cmpuint(bench.space.data[0], ==, BENCH_CORES * BARRIER_ROUNDS);
	rig_reset();
}

void bench_abandon(struct rig_queue *queue)
{
	g_assert_cmpuint(queue_command(queue, RVACCEL_COMMAND_QUEUE_ABORT), ==, RVACCEL_RESULT_OK);
	g_assert_true(is_finished(queue));
	recover(queue);
}
