/* SPDX-License-Identifier: MIT */
/* What the kernel `plant` leaves in registers, each plus the core's index. A stored dump has them. */
#ifndef SELFTESTS_RECOVERY_PLANTED_H
#define SELFTESTS_RECOVERY_PLANTED_H

#define PLANTED_S2 0x1122334455667700ULL
#define PLANTED_T6 0xfedcba9876543200ULL
#define PLANTED_FS3 0x400921fb54442d00ULL
#define BAD_ADDRESS 0x48

#endif
