// SPDX-License-Identifier: MIT
/* A virtual core's life between turns, and the physical cores that virtual ones are assigned to. */
#include <sys/mman.h>

#include "vcore.h"

bool vcores_init(struct model *model, struct vcore *cores, uint32_t count)
{
	struct physical_cores *physical = model->physical_cores;
	const size_t size = (size_t)count * RVACCEL_VMEM_SIZE;
	uint8_t *vmem;

	if (!count)
		return true;
	if (physical->virtual_count + count > RVACCEL_MAX_VIRTUAL_CORES)
		return false;

	/* Fresh pages are zero, and cost nothing until a kernel touches them. */
	vmem = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		    -1, 0);
	if (vmem == MAP_FAILED)
		return false;
	madvise(vmem, size, MADV_NOHUGEPAGE);
	physical->virtual_count += count;

	for (uint32_t i = 0; i < count; i++) {
		cores[i].index = i;
		cores[i].physical = physical->next;
		cores[i].vector = rvaccel_core_vector(physical->next, model->vector_count);
		cores[i].vmem = vmem + (size_t)i * RVACCEL_VMEM_SIZE;
		physical->next = (physical->next + 1) % physical_core_count(&model->config);
	}
	return true;
}

void vcore_forget_progress(struct vcore *core)
{
	core->progress = (struct core_progress){ 0 };
	for (uint32_t i = 0; i < RVACCEL_DMA_CHANNELS; i++)
		g_clear_pointer(&core->channels[i], g_free);
}

/* Does nothing unless vcores_init() has succeeded. */
void vcores_fini(struct model *model, struct vcore *cores, uint32_t count)
{
	if (!count || !cores->vmem)
		return;
	for (uint32_t i = 0; i < count; i++) {
		rv_context_free(cores[i].context);
		vcore_forget_progress(&cores[i]);
	}
	munmap(cores->vmem, (size_t)count * RVACCEL_VMEM_SIZE);
	model->physical_cores->virtual_count -= count;
}

void vcore_wake(struct vcore *core)
{
	profile_note_wake(core);
	core->progress.state = RVACCEL_CORE_RUNNABLE;
	scheduler_add(&core->task);
}

void vcore_save_registers(struct rvaccel_saved_core *saved, const struct core_progress *core)
{
	saved->state = core->state;
	saved->flags = core->begun ? RVACCEL_SAVED_BEGUN : 0;
	saved->fcsr = core->hart.frm << RV_FFLAGS_BITS | core->hart.fflags;
	saved->pc = core->hart.pc;
	memcpy(saved->x, core->hart.x, sizeof(saved->x));
	memcpy(saved->f, core->hart.f, sizeof(saved->f));
	saved->x[0] = 0;
}

bool vcore_load_registers(struct rv_hart *hart, const struct rvaccel_saved_core *saved)
{
	if (saved->pc & 1)
		return false;
	hart->frm = (saved->fcsr >> RV_FFLAGS_BITS) % (1U << RV_FRM_BITS);
	hart->fflags = saved->fcsr % (1U << RV_FFLAGS_BITS);
	hart->pc = saved->pc;
	memcpy(hart->x, saved->x, sizeof(hart->x));
	memcpy(hart->f, saved->f, sizeof(hart->f));
	return true;
}
