/* SPDX-License-Identifier: MIT */
/* Elements: one, two or four components of one type. */
#ifndef ACCEL_DATA_ELEMENT_H
#define ACCEL_DATA_ELEMENT_H

#include <accel.h>

#define MAX_ELEMENT_SIZE sizeof(struct accel_element)

int element_check(uint32_t type, uint32_t components);

/* The rest need a type and components that have been checked. */
const char *element_type_name(enum accel_type type);
/* An enum rvaccel_image_type, or zero if images have no such type. */
uint16_t element_image_type(enum accel_type type);
void element_convert(const struct accel_element *value, enum accel_type type, uint32_t components,
		     uint8_t bytes[MAX_ELEMENT_SIZE]);

#endif
