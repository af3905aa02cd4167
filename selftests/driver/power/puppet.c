// SPDX-License-Identifier: MIT
/* The guest's side of machine.py. It does what each line of input says, and answers "done". */
#include <stdio.h>
#include <string.h>
#include <sys/reboot.h>

#include "load.h"
#include "sleep.h"

static struct load *load;
static struct holdings before;

static void start(void)
{
	before = holdings_now();
	load = load_start();
}

static void start_jobs(void)
{
	load_add_jobs(load);
}

static void finish(void)
{
	load_finish(load);
	require_holdings(before);
}

/* Linux's hot-plug thread sleeps interruptibly only between events. */
static bool hotplug_is_idle(void)
{
	return system("grep -qs '^[0-9]* (irq/.*pciehp) [^S]' /proc/[0-9]*/stat") != 0;
}

/* While Linux is busy with a slot, it would take a new device's button for a request to eject. */
static void await_removal(void)
{
	REQUIRE(COMES_TRUE(access("/dev/accel/accel0", F_OK)));
	REQUIRE(COMES_TRUE(hotplug_is_idle()));
}

static void lose_by_removal(void)
{
	load_lose(load, -ENODEV);
	require_holdings(before);
	await_removal();
}

/* accel-vm must also have made the new node accessible to other users. */
static void use(void)
{
	if (!fork()) {
		become_user();
		REQUIRE(COMES_TRUE(!access("/dev/accel/accel0", R_OK | W_OK)));
		_exit(0);
	}
	REQUIRE(process_wait(-1) == 0);
	require_working_device();
}

static void sleep_deeply(void)
{
	MUST(suspend_to_ram());
}

static void sleep_on_disk(void)
{
	MUST(hibernate());
	finish();
	MUST(or_errno(reboot(RB_POWER_OFF)));
}

static void lose_by_reset(void)
{
	load_lose(load, -EIO);
	require_holdings(before);
}

static void reserve_untouched_memory(void)
{
	bo_create(load->client, GIB / 2, DEVICE);
}

/* Keeps the device writing to the guest's memory. */
static void start_endless_dma(void)
{
	struct client *client = client_open();
	struct stream *stream = stream_create(client, 1);
	struct buffer host = buffer_create(client, PAGE, HOST);

	MUST(stream_submit(stream, OP_START(stream, KERNEL_COUNT, host.address)));
	REQUIRE(COMES_TRUE(((volatile uint64_t *)host.data)[COUNT_MEMORY]));
}

static const struct {
	const char *line;
	void (*run)(void);
} actions[] = {
	{ "start\n", start },
	{ "start jobs\n", start_jobs },
	{ "start endless dma\n", start_endless_dma },
	{ "reserve untouched memory\n", reserve_untouched_memory },
	{ "finish\n", finish },
	{ "lose by removal\n", lose_by_removal },
	{ "lose by reset\n", lose_by_reset },
	{ "hibernate, finish and switch off\n", sleep_on_disk },
	{ "use\n", use },
	{ "sleep\n", sleep_deeply },
};

static void act(const char *line)
{
	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
		if (!strcmp(line, actions[i].line)) {
			actions[i].run();
			return;
		}
	}
	errx(EXIT_FAILURE, "unknown action %s", line);
}

int main(void)
{
	char line[64];

	setlinebuf(stdout);
	/* Input does not outlast a reboot, so this is all that the second boot does. */
	require_working_device();
	puts("done");
	while (fgets(line, sizeof(line), stdin)) {
		act(line);
		puts("done");
	}
	return EXIT_SUCCESS;
}
