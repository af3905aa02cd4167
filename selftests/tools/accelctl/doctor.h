/* SPDX-License-Identifier: MIT */
/* Runs accelctl doctor, and looks for a finding. */
#ifndef SELFTESTS_ACCELCTL_DOCTOR_H
#define SELFTESTS_ACCELCTL_DOCTOR_H

#include "accelctl_rig.h"

#define DOCTOR(...) process_run(ARGV(ACCELCTL, "doctor", ##__VA_ARGS__))
#define QUICK_DOCTOR() DOCTOR("--no-kernel")

/* The finding and the remedy are patterns for parts of two lines. */
#define EXPECT_FINDING(call, exit_status, tag, finding, remedy)                               \
	do {                                                                                  \
		const struct result doctor = call;                                            \
                                                                                              \
		EXPECT_EQ(exit_status, doctor.status) TH_LOG("%s%s", doctor.out, doctor.err); \
		EXPECT_MATCHES(doctor.out,                                                    \
			       FORMAT("^" tag " .*%s.*\n +remedy: .*%s", finding, remedy));   \
	} while (0)

#define EXPECT_FAILURE(call, finding, remedy) EXPECT_FINDING(call, 1, "FAILED", finding, remedy)
#define EXPECT_WARNING(call, finding, remedy) EXPECT_FINDING(call, 0, "warning", finding, remedy)

#endif
