// SPDX-License-Identifier: MIT
/* Runs last in its boot, and checks that the IOMMU reported no fault for the earlier programs. */
#include <sys/klog.h>

#include "rvaccel_hw.h"
#include "client_test.h"

#define SYSLOG_ACTION_READ_ALL 3
#define LOG_SIZE (1 << 20)
#define UNMAPPED_BUS_ADDRESS 0x12345000

static const char *find_fault(void)
{
	static char log[LOG_SIZE];

	log[MUST(or_errno(klogctl(SYSLOG_ACTION_READ_ALL, log, sizeof(log) - 1)))] = '\0';
	return strstr(log, "DMAR: [DMA ");
}

CLIENT_TEST(there_have_been_none_though_one_would_show)
{
	const char *fault = find_fault();

	ASSERT_EQ(NULL, fault) TH_LOG("%.200s", fault);

	/* This queue, the device's only one, keeps it out of runtime suspend. */
	stream_create(client, 0);
	write_register(RVACCEL_REG_STATE_PAGES_LO, UNMAPPED_BUS_ADDRESS);
	write_register(RVACCEL_REG_STATE_PAGES_HI, 0);
	write_register(RVACCEL_REG_STATE_PAGE_COUNT, 1);
	write_register(RVACCEL_REG_STATE_CONTROL, rvaccel_state_encode(RVACCEL_STATE_SAVE, 0));
	EXPECT_TRUE(COMES_TRUE(find_fault()));
}

TEST_HARNESS_MAIN
