/* SPDX-License-Identifier: MIT */
/* Fills by the DMA engine. */
#ifndef ACCEL_DATA_COPY_FILL_H
#define ACCEL_DATA_COPY_FILL_H

#include "data/copy/copy.h"

/* The box is checked as for copy_perform(). Its rows hold whole patterns. */
int fill_perform(struct box box, struct box_size size, const void *pattern, size_t pattern_size,
		 struct order order);

#endif
