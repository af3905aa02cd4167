// SPDX-License-Identifier: MIT
/* Finding the target's threads and programs. */
#include "target.h"

bool target_next_thread(struct target *target, struct thread *thread)
{
	if (thread->debuggee)
		thread->core++;
	else
		*thread = (struct thread){ TAILQ_FIRST(&target->debuggees), 0 };
	while (thread->debuggee && !debuggee_has_thread(thread->debuggee, thread->core))
		if (++thread->core >= RVACCEL_MAX_CORES)
			*thread = (struct thread){ TAILQ_NEXT(thread->debuggee, link), 0 };
	return thread->debuggee;
}

struct thread target_find_thread(struct target *target, uint64_t id)
{
	struct thread thread = { 0 };

	while (target_next_thread(target, &thread) && thread_id(thread) != id)
		continue;
	return thread;
}

struct thread target_prefer_thread(struct target *target, uint64_t id)
{
	struct thread thread = target_find_thread(target, id);

	if (!thread.debuggee)
		target_next_thread(target, &thread);
	return thread;
}

const struct accel_program *target_find_program(const struct target *target, uint64_t address)
{
	const struct debugged_program *listed;

	LIST_FOREACH(listed, &target->programs, link) {
		if (address - listed->program->address < listed->program->elf.size)
			return listed->program;
	}
	return NULL;
}
