// SPDX-License-Identifier: MIT
/* The limits and defaults of the device's properties. */
#include <inttypes.h>

#include "base.h"

#define DRAM_GRANULE (2ULL << 20)
#define MAX_DRAM_GIB 256
#define MAX_THREADS RVACCEL_MAX_CORES

static const char *const engine_names[] = {
	[RV_ENGINE_TIERED] = "tiered",
	[RV_ENGINE_INTERPRET] = "interpreter",
	[RV_ENGINE_TRANSLATE] = "translator",
	NULL,
};

static const char *const injection_names[RVACCEL_INJECT_END] = RVACCEL_INJECTION_NAMES;

#define refuse(error, ...) \
	(g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), false)

static bool check_count(const char *name, uint32_t value, uint32_t most, GError **error)
{
	return (value >= 1 && value <= most) ||
	       refuse(error, "%s must be from 1 to %u, not %u", name, most, value);
}

static bool check_shape(const struct model_config *config, GError **error)
{
	if (!check_count("clusters", config->clusters, RVACCEL_MAX_CORES, error) ||
	    !check_count("cores", config->cluster_cores, RVACCEL_MAX_CORES, error))
		return false;
	return physical_core_count(config) <= RVACCEL_MAX_CORES ||
	       refuse(error, "clusters=%u with cores=%u makes %u cores, and the most is %u",
		      config->clusters, config->cluster_cores, physical_core_count(config),
		      RVACCEL_MAX_CORES);
}

static bool refuse_injection(const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(injection_names[1]);

	for (uint32_t kind = 2; kind < RVACCEL_INJECT_END; kind++)
		g_string_append_printf(known, ", %s", injection_names[kind]);
	return refuse(error, "inject has no kind '%s'; there are %s", name, known->str);
}

static bool parse_occasions(const char *name, const char *text, uint32_t least, uint32_t most,
			    uint32_t *occasions, GError **error)
{
	uint64_t value;

	if (!g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
		return refuse(error, "inject's %s must be from %u to %u, not '%s'", name, least,
			      most, text);
	*occasions = value;
	return true;
}

static bool parse_injection(struct model_config *config, const char *text, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, ":", 3);
	const uint32_t part_count = g_strv_length(parts);
	struct model_injection *injection = NULL;

	for (uint32_t kind = 1; kind < RVACCEL_INJECT_END; kind++)
		if (!g_strcmp0(injection_names[kind], parts[0]))
			injection = &config->injections[kind];
	if (!injection)
		return refuse_injection(part_count ? parts[0] : "", error);
	if (injection->count)
		return refuse(error, "inject names %s twice", parts[0]);

	injection->count = 1;
	if (part_count > 1 &&
	    !parse_occasions("skip", parts[1], 0, RVACCEL_INJECT_MAX_SKIP, &injection->skip, error))
		return false;
	return part_count < 3 || parse_occasions("count", parts[2], 1, RVACCEL_INJECT_MAX_COUNT,
						 &injection->count, error);
}

static bool parse_injections(struct model_config *config, GError **error)
{
	g_auto(GStrv) items = g_strsplit(config->inject ? config->inject : "", "+", 0);

	memset(config->injections, 0, sizeof(config->injections));
	for (char **item = items; *item; item++)
		if (!parse_injection(config, *item, error))
			return false;
	return true;
}

bool model_config_resolve(struct model_config *config, GError **error)
{
	if (!check_shape(config, error))
		return false;

	if (config->threads == MODEL_AUTO)
		config->threads = MIN(g_get_num_processors(), physical_core_count(config));
	if (config->vectors == MODEL_AUTO)
		config->vectors = physical_core_count(config) + 1;
	if (!check_count("threads", config->threads, MAX_THREADS, error) ||
	    !check_count("vectors", config->vectors, physical_core_count(config) + 1, error))
		return false;

	if (!config->dram_size || config->dram_size % DRAM_GRANULE ||
	    config->dram_size > (uint64_t)MAX_DRAM_GIB << 30)
		return refuse(error,
			      "memory must be a multiple of 2M from 2M to %uG, not %" PRIu64
			      " bytes",
			      MAX_DRAM_GIB, config->dram_size);
	if (config->ring_size < RVACCEL_MIN_RING_SIZE ||
	    config->ring_size > RVACCEL_MAX_RING_SIZE ||
	    config->ring_size & (config->ring_size - 1))
		return refuse(error, "ring-size must be a power of two from %u to %u, not %u",
			      RVACCEL_MIN_RING_SIZE, RVACCEL_MAX_RING_SIZE, config->ring_size);
	if (config->engine && !g_strv_contains(engine_names, config->engine))
		return refuse(error, "engine must be tiered, interpreter or translator, not '%s'",
			      config->engine);
	return parse_injections(config, error);
}

enum rv_engine_mode config_engine_mode(const struct model_config *config)
{
	for (enum rv_engine_mode mode = 0; engine_names[mode]; mode++)
		if (!g_strcmp0(engine_names[mode], config->engine))
			return mode;
	return RV_ENGINE_TIERED;
}
