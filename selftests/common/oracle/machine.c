// SPDX-License-Identifier: MIT
#include "machine.h"

#include "isa/decode.h"

static uint8_t *host_page(const struct machine *machine, size_t offset)
{
	return machine->data +
	       (machine->scattered ? machine->data_size - RVACCEL_PAGE_SIZE - offset : offset);
}

static uint32_t translate(void *opaque, uint64_t address, uint32_t access, struct rv_range *range)
{
	struct machine *machine = opaque;
	uint64_t offset = address - DATA_ADDRESS, page = offset - offset % RVACCEL_PAGE_SIZE;
	size_t code_size;
	const void *code = g_bytes_get_data(machine->code_bytes, &code_size);

	if (machine->retry_every && ++machine->translate_calls % machine->retry_every == 0)
		return RV_ERROR_RETRY;
	if (address - machine->code_address < code_size)
		*range = (struct rv_range){ machine->code_address, code_size, (uint8_t *)code,
					    RVACCEL_ACCESS_READ };
	else if (offset >= machine->data_size)
		return RVACCEL_ERROR_UNMAPPED;
	else if (machine->scattered)
		*range = (struct rv_range){ DATA_ADDRESS + page, RVACCEL_PAGE_SIZE,
					    host_page(machine, page), machine->data_access };
	else
		*range = (struct rv_range){ DATA_ADDRESS, machine->data_size, machine->data,
					    machine->data_access };
	return range->access & access ? RVACCEL_ERROR_NONE : RVACCEL_ERROR_PROTECTION;
}

static uint32_t fetch(void *opaque, uint64_t pc, struct rv_code **code, uint64_t *start)
{
	struct machine *machine = opaque;

	if (pc - machine->code_address >= g_bytes_get_size(machine->code_bytes))
		return RVACCEL_ERROR_UNMAPPED;
	*code = machine->code;
	*start = machine->code_address;
	return RVACCEL_ERROR_NONE;
}

struct rv_context *machine_new_context(struct machine *machine)
{
	static const struct rv_memory_ops ops = { translate, fetch };

	return rv_context_new(machine->engine, &ops, machine);
}

struct machine *machine_new(enum rv_engine_mode mode, size_t data_size)
{
	struct machine *machine = g_new0(struct machine, 1);

	/* A translation that fails only warns. */
	g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
	machine->engine = rv_engine_new(mode);
	machine->context = machine_new_context(machine);
	machine->code_address = CODE_ADDRESS;
	machine->data = g_aligned_alloc0(1, data_size, RVACCEL_PAGE_SIZE);
	machine->data_size = data_size;
	machine->data_access = RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE;
	return machine;
}

void machine_free(struct machine *machine)
{
	rv_code_put(machine->code);
	rv_context_free(machine->context);
	rv_engine_free(machine->engine);
	g_bytes_unref(machine->code_bytes);
	g_aligned_free(machine->data);
	g_free(machine);
}

void machine_load(struct machine *machine, const void *code, size_t size)
{
	rv_code_put(machine->code);
	g_bytes_unref(machine->code_bytes);
	machine->code_bytes = g_bytes_new(code, size);
	machine->code = rv_code_get(machine->engine, code, size);
	g_assert_nonnull(machine->code);
	rv_context_flush(machine->context);
}

void machine_load_file(struct machine *machine, const char *path)
{
	g_autofree char *bytes = NULL;
	size_t size;

	if (!g_file_get_contents(path, &bytes, &size, NULL))
		g_error("cannot read %s", path);
	machine_load(machine, bytes, size);
}

void machine_put_data(struct machine *machine, const void *bytes)
{
	for (size_t offset = 0; offset < machine->data_size; offset += RVACCEL_PAGE_SIZE)
		memcpy(host_page(machine, offset), (const uint8_t *)bytes + offset,
		       RVACCEL_PAGE_SIZE);
}

void machine_get_data(const struct machine *machine, void *bytes)
{
	for (size_t offset = 0; offset < machine->data_size; offset += RVACCEL_PAGE_SIZE)
		memcpy((uint8_t *)bytes + offset, host_page(machine, offset), RVACCEL_PAGE_SIZE);
}

struct rv_hart machine_hart(const struct machine *machine, uint64_t a0, uint64_t a1, uint64_t a2)
{
	return (struct rv_hart){
		.pc = machine->code_address,
		.x = { [RV_SP] = DATA_ADDRESS + machine->data_size,
		       [A0] = a0,
		       [A1] = a1,
		       [A2] = a2 },
	};
}

struct rv_stop machine_run(struct machine *machine, struct rv_hart *hart, int64_t budget)
{
	struct rv_stop stop;

	rv_run(machine->context, hart, &budget, &stop);
	return stop;
}

struct rv_engine_stats machine_stats(const struct machine *machine)
{
	struct rv_engine_stats stats;

	rv_engine_get_stats(machine->engine, &stats);
	return stats;
}
