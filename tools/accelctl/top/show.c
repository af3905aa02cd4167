// SPDX-License-Identifier: MIT
/* A frame as text, and as JSON. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "../json.h"
#include "../print.h"
#include "frame.h"
#include "percent.h"

#define BAR "########"
#define BAR_WIDTH ((int)strlen(BAR))
#define CORE_WIDTH strlen("  00 [" BAR "]100%")
#define SIZE_STEP 1024

struct size_text {
	char text[16];
};

static struct size_text format_size(uint64_t bytes)
{
	static const char units[] = "KMGTPE";
	double size = (double)bytes / SIZE_STEP;
	struct size_text result = { "0" };
	int unit = 0;

	for (; size >= SIZE_STEP; unit++)
		size /= SIZE_STEP;
	if (bytes)
		snprintf(result.text, sizeof(result.text), "%.1f %ciB", size, units[unit]);
	return result;
}

static void print_cores(const struct device_use *device, unsigned int width, FILE *out)
{
	/* A power of two, so that the usual clusters line up. */
	const unsigned int columns = 1U << (g_bit_storage(width / CORE_WIDTH) - 1);

	for (unsigned int i = 0; i < device->core_count; i++) {
		const double percent = device->core_percents[i];

		if (isnan(percent))
			fprintf(out, "  %2u [%*s]   -", i, BAR_WIDTH, "");
		else
			fprintf(out, "  %2u [%-*.*s]%3.0f%%", i, BAR_WIDTH,
				(int)lround(percent * BAR_WIDTH / ALL_PERCENT), BAR, percent);
		if ((i + 1) % columns == 0 || i + 1 == device->core_count)
			fputc('\n', out);
	}
}

static void print_processes(const GArray *processes, FILE *out)
{
	fprintf(out, "\n%9s %8s %7s %11s %11s %11s  %s\n", "PID", "COMPUTE", "COPY", "DEVICE",
		"SRAM", "HOST", "NAME");
	for (guint i = 0; i < processes->len; i++) {
		const struct process_use *process =
			&g_array_index(processes, struct process_use, i);

		fprintf(out, "%9d %7.1f%% %6.1f%%", process->pid, process->percents[ENGINE_COMPUTE],
			process->percents[ENGINE_COPY]);
		for (int region = 0; region < REGION_COUNT; region++)
			fprintf(out, " %11s", format_size(process->memory[region]).text);
		fputs("  ", out);
		print_escaped(out, process->name, strlen(process->name));
		fputc('\n', out);
	}
}

static void print_device_use(const struct device_use *device, unsigned int index,
			     unsigned int width, FILE *out)
{
	fprintf(out, "\ndevice %u: %s at %s, %s\n", index, device->pci->node, device->pci->address,
		device->asleep ? "asleep" : "awake");
	if (device->memory_used >= 0 && device->sram_used >= 0)
		fprintf(out, "  memory: %s of %s   SRAM: %s of %s   resets: %" PRId64 "\n",
			format_size(device->memory_used).text,
			format_size(device->memory_size).text, format_size(device->sram_used).text,
			format_size(device->sram_size).text, device->resets);
	if (device->problem)
		fprintf(out, "  %s; see accelctl doctor\n", device->problem);
	print_cores(device, width, out);
	if (device->processes->len)
		print_processes(device->processes, out);
}

void frame_print(const struct frame *frame, unsigned int width, FILE *out)
{
	const time_t seconds = frame->time / G_USEC_PER_SEC;
	char clock[sizeof("00:00:00")];

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	fprintf(out, "accelctl top at %s, over %.2f s\n", clock,
		(double)frame->interval / G_USEC_PER_SEC);
	if (!frame->complete)
		fputs("Other users' processes are not visible: run as root to see them.\n", out);
	if (!frame->devices->len)
		fputs("\nThe driver has no device.\n", out);
	for (guint i = 0; i < frame->devices->len; i++)
		print_device_use(&g_array_index(frame->devices, struct device_use, i), i, width,
				 out);
}

static void write_if_known(struct json *json, const char *key, int64_t value)
{
	if (value < 0)
		json_null(json, key);
	else
		json_integer(json, key, value);
}

static void write_process(struct json *json, const struct process_use *process)
{
	json_begin_object(json, NULL);
	json_integer(json, "pid", process->pid);
	json_string(json, "name", process->name);
	json_real(json, "compute_percent", process->percents[ENGINE_COMPUTE], 1);
	json_real(json, "copy_percent", process->percents[ENGINE_COPY], 1);
	json_integer(json, "device_memory", process->memory[REGION_VRAM]);
	json_integer(json, "sram", process->memory[REGION_SRAM]);
	json_integer(json, "host_memory", process->memory[REGION_SYSTEM]);
	json_end_object(json);
}

static void write_device(struct json *json, const struct device_use *device, unsigned int index)
{
	json_begin_object(json, NULL);
	json_integer(json, "index", index);
	json_string(json, "node", device->pci->node);
	json_string(json, "bus_id", device->pci->address);
	json_boolean(json, "asleep", device->asleep);
	write_if_known(json, "memory_size", device->memory_size);
	write_if_known(json, "memory_used", device->memory_used);
	write_if_known(json, "sram_size", device->sram_size);
	write_if_known(json, "sram_used", device->sram_used);
	write_if_known(json, "resets", device->resets);
	json_string(json, "problem", device->problem);

	json_begin_array(json, "core_percents");
	for (unsigned int i = 0; i < device->core_count; i++)
		json_real(json, NULL, device->core_percents[i], 1);
	json_end_array(json);
	json_begin_array(json, "processes");
	for (guint i = 0; i < device->processes->len; i++)
		write_process(json, &g_array_index(device->processes, struct process_use, i));
	json_end_array(json);
	json_end_object(json);
}

void frame_print_json(const struct frame *frame)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_real(&json, "time", (double)frame->time / G_USEC_PER_SEC, 3);
	json_real(&json, "interval", (double)frame->interval / G_USEC_PER_SEC, 3);
	json_boolean(&json, "all_processes_visible", frame->complete);
	json_begin_array(&json, "devices");
	for (guint i = 0; i < frame->devices->len; i++)
		write_device(&json, &g_array_index(frame->devices, struct device_use, i), i);
	json_end_array(&json);
	json_end_object(&json);
}
