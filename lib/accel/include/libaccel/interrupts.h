/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Interrupts
 *
 * An interrupt goes to its core's handler, or else to its group's. With neither, the end of a
 * kernel and a fault clear themselves, and a software interrupt waits to be taken with
 * accel_group_take_interrupt() or for a handler to be set.
 *
 * Each group has a thread that runs its handlers one at a time. A handler sees what the core wrote
 * before the interrupt, may call the library, and must clear the interrupt before it returns.
 */

/**
 * enum accel_interrupt_type - Why a core interrupts the host.
 * @ACCEL_INTERRUPT_END_OF_KERNEL: It has finished.
 * @ACCEL_INTERRUPT_SOFTWARE: It called accel_interrupt_host(), and waits to be resumed.
 * @ACCEL_INTERRUPT_FAULT: It faulted, which stopped the whole group: see accel_group_get_fault().
 *                         The wait returns the fault even if this is cleared.
 */
enum accel_interrupt_type {
	ACCEL_INTERRUPT_END_OF_KERNEL = 1,
	ACCEL_INTERRUPT_SOFTWARE = 2,
	ACCEL_INTERRUPT_FAULT = 3,
};

/**
 * typedef accel_interrupt_handler - Serves an interrupt.
 * @interrupt: The interrupt, which is valid until the handler returns.
 * @data: The pointer that was set with the handler.
 */
typedef void (*accel_interrupt_handler)(struct accel_interrupt *interrupt, void *data);

/**
 * accel_group_set_handler() - Set the handler for those of a group's cores that have none.
 * @group: The group.
 * @handler: The function, or NULL for none. A call to the old handler may still be under way.
 * @data: Passed to @handler.
 *
 * Return: 0 or a negative errno.
 */
int accel_group_set_handler(struct accel_group *group, accel_interrupt_handler handler, void *data);

/**
 * accel_core_set_handler() - Set one core's handler.
 * @core: The core.
 * @handler: The function, or NULL to use the group's.
 * @data: Passed to @handler.
 *
 * Return: 0 or a negative errno.
 */
int accel_core_set_handler(struct accel_core *core, accel_interrupt_handler handler, void *data);

/**
 * accel_group_take_interrupt() - Take the oldest software interrupt that has no handler.
 * @group: The group.
 * @timeout: How long to wait for an interrupt.
 * @interrupt: Gets the interrupt, which is valid until it is cleared; or NULL once the group is
 *             idle.
 *
 * Return: 0, -ETIMEDOUT, or -EDEADLK from the group's own handler.
 */
int accel_group_take_interrupt(struct accel_group *group, int64_t timeout,
			       struct accel_interrupt **interrupt);

/**
 * accel_group_poll_fd() - Get a file descriptor for an event loop.
 * @group: The group.
 *
 * The descriptor is readable while accel_group_take_interrupt() would not wait: when there is an
 * interrupt to take, and when the group is idle. It belongs to the group, so neither read nor close
 * it.
 *
 * Return: The descriptor, or a negative errno.
 */
int accel_group_poll_fd(struct accel_group *group);

/**
 * accel_interrupt_core() - The core that raised an interrupt.
 * @interrupt: The interrupt.
 *
 * Return: The core.
 */
struct accel_core *accel_interrupt_core(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_kind() - Why an interrupt was raised.
 * @interrupt: The interrupt.
 *
 * Return: Its kind.
 */
enum accel_interrupt_type accel_interrupt_kind(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_code() - An interrupt's code.
 * @interrupt: The interrupt.
 *
 * Return: What the core passed to accel_interrupt_host(), a fault's &enum accel_fault_kind, or zero
 * for the end of a kernel.
 */
uint32_t accel_interrupt_code(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_clear() - Clear an interrupt. After a software interrupt, the core stays parked.
 * @interrupt: The interrupt.
 *
 * Return: 0, or -EINVAL if it is clear already.
 */
int accel_interrupt_clear(struct accel_interrupt *interrupt);

/**
 * accel_interrupt_clear_and_resume() - Clear a software interrupt and let its core go on.
 * @interrupt: The interrupt.
 *
 * Return: 0, or -EINVAL if it is clear already or is not a software interrupt. An error leaves the
 * interrupt as it was.
 */
int accel_interrupt_clear_and_resume(struct accel_interrupt *interrupt);
