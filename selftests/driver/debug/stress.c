// SPDX-License-Identifier: MIT
/*
 * Processes whose threads share a file make random calls, until they exit, are killed, or lose the
 * device. STRESS_SEED picks the calls, and STRESS_SECONDS makes the test last at least that long.
 */
#include "stress.h"

#include <signal.h>

#include "injection.h"
#include "client_test.h"
#include "usage.h"

#define PROCESSES 2
#define CALLS 150
#define MAX_SECONDS 1500

enum ending {
	ENDING_EXIT,
	ENDING_KILL,
	ENDING_RESET,
	ENDING_UNBIND,
	ENDINGS
};

static const char *reset_path, *pci_name;
static enum ending ending;

static uint64_t setting_or(const char *name, uint64_t fallback)
{
	return getenv(name) ? setting_number(name) : fallback;
}

static void *caller_main(void *data)
{
	for (int i = 0; i < CALLS; i++)
		call_at_random(data);
	return NULL;
}

/* The first thread exits, kills or resets while the other threads are still making calls. */
static _Noreturn void process_main(struct tally *tally, pthread_barrier_t *ready, uint64_t seed)
{
	struct caller callers[THREADS];
	pthread_t threads[THREADS];

	calls_init(tally);
	pthread_barrier_wait(ready);
	for (unsigned int i = 0; i < THREADS; i++) {
		callers[i] = (struct caller){ .random = seed * THREADS + i, .index = i };
		if (i)
			MUST(-pthread_create(&threads[i], NULL, caller_main, &callers[i]));
	}
	for (int left = CALLS / 4 + random_below(&seed, CALLS / 2); left; left--)
		call_at_random(&callers[0]);

	if (ending == ENDING_KILL)
		raise(SIGKILL);
	if (ending == ENDING_RESET)
		set_attribute(reset_path, "1");
	if (ending == ENDING_UNBIND)
		set_attribute(DRIVER "unbind", pci_name);
	for (unsigned int i = 1; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	_exit(EXIT_SUCCESS);
}

static void run_round(struct tally *tally, uint64_t seed)
{
	const enum ending kind = seed % ENDINGS;
	pthread_barrier_t *ready = share_memory(sizeof(*ready));
	pthread_barrierattr_t shared;
	struct client *bystander;
	int status;

	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(ready, &shared, PROCESSES);
	tally->disrupted = kind >= ENDING_RESET;
	for (int i = 0; i < PROCESSES; i++) {
		ending = i && tally->disrupted ? ENDING_EXIT : kind;
		if (!MUST(or_errno(fork())))
			process_main(tally, ready, seed * PROCESSES + i);
	}

	bystander = tally->disrupted ? NULL : client_open();
	for (int i = 0; i < PROCESSES; i++) {
		if (bystander)
			EXPECT_TRUE(client_computes(bystander, seed + i));
		ASSERT_LT(0, wait(&status));
		ASSERT_EQ(kind == ENDING_KILL ? SIGKILL : 0, status)
		TH_LOG("STRESS_SEED=%llu starts with this round", (unsigned long long)seed);
	}
	if (bystander) {
		/* Nothing that a process does may make the driver reset the device. */
		EXPECT_EQ(0, client_state(bystander).flags);
		client_close(bystander);
	}

	if (kind == ENDING_UNBIND) {
		/* The device gets its number back once the old one has gone. */
		ASSERT_TRUE(COMES_TRUE(read_number(MODULE_USERS, "") == 0));
		set_attribute(DRIVER "bind", pci_name);
	}
	check_nothing_is_held();
	munmap(ready, sizeof(*ready));
}

SETUP_FIXTURE(stress)
{
	injection_init();
	pci_name = device_pci_name();
	reset_path = device_attribute("reset");
}

TEST_F_TIMEOUT(stress, random_calls_harm_nothing, MAX_SECONDS + 200)
{
	const uint64_t seconds = setting_or("STRESS_SECONDS", 0),
		       first = setting_or("STRESS_SEED", 0);
	const int64_t end = now() + (int64_t)seconds * 1000 * MILLISECOND;
	struct tally *tally = share_memory(sizeof(*tally));
	unsigned long long accepted = 0, refused = 0, rounds = 0;

	ASSERT_LE(seconds, MAX_SECONDS);
	while (rounds < 2 * ENDINGS || now() < end)
		run_round(tally, first + rounds++);

	for (int number = 0; number < IOCTLS; number++) {
		EXPECT_TRUE(tally->accepted[number] && tally->refused[number])
		TH_LOG("ioctl %d was always accepted, or always refused", number);
		accepted += tally->accepted[number];
		refused += tally->refused[number];
	}
	TH_LOG("%llu rounds: %llu ioctls accepted and %llu refused", rounds, accepted, refused);
}

TEST_HARNESS_MAIN
