// SPDX-License-Identifier: MIT
/* A guest whose streaming DMA goes through bounce buffers. */
#include "sharing.h"
#include "client_test.h"

CLIENT_TEST(user_copies_are_refused_and_lose_nothing)
{
	struct stream *stream = stream_create(client, 0);
	struct buffer buffer = buffer_create(client, 16 * MIB, DEVICE);
	uint8_t *data = memset(allocate(buffer.size), 1, buffer.size);

	EXPECT_EQ(-EOPNOTSUPP, stream_submit(stream, op_upload(buffer.address, data, 1)));
	EXPECT_EQ(-EOPNOTSUPP,
		  stream_submit(stream, op_download(data, buffer.address, buffer.size)));
	EXPECT_TRUE(is_filled(data, buffer.size, 1));
	EXPECT_EQ(0, pinned_bytes());
	EXPECT_EQ(0, stream_run(stream, op_nop()));
}

CLIENT_TEST(sharing_is_refused)
{
	EXPECT_EQ(-EOPNOTSUPP, bo_export(client, bo_create(client, PAGE, HOST)));
	EXPECT_EQ(-EOPNOTSUPP, bo_import(client, udmabuf_create(PAGE, NULL)));
}

TEST_HARNESS_MAIN
