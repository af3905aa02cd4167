// SPDX-License-Identifier: MIT
/* Seeded nonsense in every place that a guest can write. A reset must always recover. */
#include "fixture.h"

DEVICE_FIXTURE(garbage, CORES)

#define ROUNDS ROUNDS_OF(60)
#define STEPS 200

/* Words that are plausible often enough to get past the first check. */
static uint64_t any_word(GRand *random)
{
	const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);

	switch (g_rand_int(random) % 8) {
	case 0:
		return bits;
	case 1:
		return bits % 16;
	case 2:
		return -(bits % PAGE);
	case 3:
		return 1ULL << bits % 64;
	case 4:
		return RAM_BASE + (bits % MIB & -64ULL);
	case 5:
		return DATA + bits % DATA_SIZE;
	case 6:
		return rvaccel_pte_page(bits % 2, (bits & 2 ? RAM_BASE : 0) + (bits % MIB & -PAGE),
					bits >> 61);
	default:
		return 0;
	}
}

static void corrupt(GRand *random, void *words, size_t size)
{
	STORE(((uint64_t *)words)[g_rand_int(random) % (size / 8)], any_word(random));
}

static void send_descriptor(GRand *random, struct rig_queue *queue)
{
	const struct rvaccel_descriptor seeds[] = {
		nop(),
		wait_for(queue->timeline, 1),
		copy(any_word(random), any_word(random), any_word(random)),
		fill(any_word(random), any_word(random) & -4ULL, "fill", 4),
		timestamp(any_word(random)),
		pass(any_word(random), any_word(random)),
		start(queue, g_rand_int(random) % KERNEL_DUMP & -64),
		start(queue, g_rand_int(random) % KERNEL_DUMP & -2),
	};
	struct rvaccel_descriptor *slot = &queue->ring[queue->doorbell % RING_SIZE];
	uint64_t *args = (uint64_t *)&queue->ring[(queue->doorbell + 1) % RING_SIZE];
	struct rvaccel_descriptor descriptor = seeds[g_rand_int(random) % ARRAY_SIZE(seeds)];

	while (g_rand_boolean(random))
		corrupt(random, &descriptor, offsetof(struct rvaccel_descriptor, words[11]));
	*slot = descriptor;
	args[0] = any_word(random);
	args[1] = any_word(random);
	queue->doorbell += rvaccel_descriptor_slots(&descriptor);
	reg_write(RVACCEL_REG_DOORBELL(queue->index), queue->doorbell);
}

static void send_command(GRand *random, struct rvaccel_command command)
{
	const uint32_t choice = g_rand_int(random) % 32;

	if (choice >= 4)
		command = (struct rvaccel_command){ .opcode = RVACCEL_COMMAND_QUEUE_RECOVER,
						    .words = { 0 } };
	if (choice >= 28)
		command.opcode = RVACCEL_COMMAND_QUEUE_ABORT;
	if (choice < 12) {
		if (choice >= 4)
			command.opcode = g_rand_int(random) % 11;
		command.queue = g_rand_int(random) % 8 + 1;
		corrupt(random, command.words, choice < 4 ? sizeof(command.words) : 16);
	}
	rig.commands[rig.command_count++ % RVACCEL_COMMAND_RING_SIZE] = command;
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, rig.command_count);
}

static void access_register(GRand *random)
{
	const uint32_t bases[] = { 0,
				   RVACCEL_REG_RESUME,
				   RVACCEL_REG_COUNTER_LO(0),
				   RVACCEL_REG_NOTIFY(0),
				   RVACCEL_REG_DOORBELL(1),
				   RVACCEL_REG_EVENT_TAIL(0),
				   g_rand_int(random) };
	const uint32_t offset = bases[g_rand_int(random) % ARRAY_SIZE(bases)] +
				(g_rand_boolean(random) ? 0 : g_rand_int(random) % 96);

	reg_read(offset);
	reg_write(offset, any_word(random));
}

TEST_F(garbage, a_reset_recovers_from_anything)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(variant->threads);
	uint64_t completed = 0;

	for (int round = 0; round < ROUNDS; round++) {
		struct rig_queue spare;
		const struct rvaccel_command create = queue_prepare(&spare, &self->space, 2, 4);

		for (int step = 0; step < STEPS; step++) {
			send_descriptor(random, &self->queue);
			send_command(random, create);
			access_register(random);
			corrupt(random, rig.ram, rig.ram_used);
			if (step % 50 == 49)
				corrupt(random, table_entry(&self->space, 0, RVACCEL_ROOT_LEVEL),
					16);
			g_usleep(20);
		}

		rig_reset();
		completed += self->queue.status->completed != 0;
		rig_enable(CORES + 1);
		space_open(&self->space);
		self->queue = queue_open(&self->space, CORES, 64);
		ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 3));
		self->queue.status->completed = 0;
	}
	EXPECT_LT(0, completed);
}

TEST_HARNESS_MAIN
