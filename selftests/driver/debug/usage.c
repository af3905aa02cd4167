// SPDX-License-Identifier: MIT
#include "usage.h"

#include "system.h"

#define REQUIRE_SOON(condition) \
	(COMES_TRUE(condition) ? (void)0 : errx(EXIT_FAILURE, "a leak: not %s", #condition))

void check_nothing_is_held(void)
{
	struct client *client;

	REQUIRE_SOON(system_buffer_objects() == 0);
	REQUIRE_SOON(system_pinned_pages() == 0);
	REQUIRE_SOON(read_number(MODULE_USERS, "") == 0);

	client = client_open();
	REQUIRE_SOON(client_state(client).memory_free == client->info.memory_size);
	REQUIRE_SOON(client_state(client).sram_free == client->info.sram_size);
	REQUIRE_SOON(client_state(client).queues == 0);
	client_close(client);
}

bool client_computes(struct client *client, uint64_t value)
{
	struct stream *stream = stream_create(client, 1);
	const uint64_t args[] = { vm_reserve(client, PAGE), value };
	uint64_t result = ~value;

	MUST(vm_bind(client, bo_create(client, PAGE, DEVICE), 0, args[0], PAGE, READ_WRITE));
	munmap(stream->mailboxes, PAGE);
	return !stream_submit(stream, op_start(stream, KERNEL_STORE, args, sizeof(args))) &&
	       !stream_run(stream, op_download(&result, args[0], sizeof(result))) &&
	       result == value;
}
