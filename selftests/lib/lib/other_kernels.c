// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "protocol.h"

ACCEL_KERNEL void other(void)
{
	accel_param_write_u32(PARAM_OUT, 1234);
}
