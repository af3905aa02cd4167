/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Backends
 *
 * "drm" reaches devices through the kernel's driver. "emu" runs the same device inside this process.
 *
 * A process has one backend, fixed by accel_backend_select() or else by its first use of a device.
 * Without a selection, the variable ACCEL_BACKEND names it. If that is unset, the backend is "drm"
 * if the driver has a device, even one that this user may not open, and otherwise "emu".
 */

/**
 * accel_backend_count() - Count the backends, available or not.
 *
 * Return: The number of backends.
 */
unsigned int accel_backend_count(void);

/**
 * accel_backend_name() - Name a backend.
 * @index: Its place, in order of preference.
 *
 * Return: Its name, or NULL if @index is out of range.
 */
const char *accel_backend_name(unsigned int index);

/**
 * accel_backend_check() - Find whether a backend is available, without selecting it.
 * @name: The backend.
 *
 * Return: 0 if it has a device, -ENODEV if it has none, -ELIBACC if it cannot be loaded, or -EINVAL
 * if there is no such backend or its settings are bad.
 */
int accel_backend_check(const char *name);

/**
 * accel_backend_select() - Choose the process's backend, whatever ACCEL_BACKEND says.
 * @name: The backend.
 *
 * Return: As accel_backend_check(), or -EBUSY if another backend is active. After a failure the
 * caller may try another backend.
 */
int accel_backend_select(const char *name);

/**
 * accel_backend_get_active() - Name the process's backend, choosing it first if necessary.
 * @name: Gets the name, a constant string.
 *
 * Return: 0, -EINVAL if ACCEL_BACKEND names no backend, or -ELIBACC if it cannot be loaded.
 */
int accel_backend_get_active(const char **name);
