// SPDX-License-Identifier: MIT
/* Chooses what a seed's kernel may use, and writes what surrounds its statements. */
#include "generator.h"

#define MAX_STATEMENTS 40

static const char prelude[] =
	"#include <accel/device.h>\n"
	"\n"
	"#define BLOCK ((uint32_t)((accel_block_index().z * accel_grid_size().y + \\\n"
	"\taccel_block_index().y) * accel_grid_size().x + accel_block_index().x))\n"
	"#define THREADS accel_block_threads()\n"
	"#define WARP accel_warp_index()\n"
	"#define RANK accel_thread_rank()\n"
	"#define LANE accel_lane_index()\n"
	"#define INDEX(axis) ((uint32_t)accel_thread_index().axis)\n"
	"#define WORDS ACCEL_MAX_BLOCK_THREADS\n"
	"#define PARAMETERS uint32_t *output, uint32_t *global, const uint32_t *input, uint32_t scalar\n"
	"#define ARGUMENTS output, global, input, scalar\n"
	"\n"
	"struct words {\n"
	"\tuint32_t words[" G_STRINGIFY(
		PRIVATE_WORDS) "];\n"
			       "};\n"
			       "\n"
			       "ACCEL_SHARED uint32_t shared0[WORDS], shared1[WORDS], shared2[WORDS];\n";

static void choose_features(struct scope *scope)
{
	static const enum operation scattered_waits[] = { BLOCK_COUNT, BALLOT, SHUFFLE_XOR };
	struct generator *generator = scope->generator;

	generator->features = below(scope, YIELDS);
	if (one_in(scope, 2))
		generator->features |= below(scope, YIELDS);
	if (one_in(scope, 6)) {
		generator->features &= VOLATILES | EARLY_RETURNS | HELPERS;
		generator->features |= SCATTERED_WAITS;
		generator->scattered_wait =
			scattered_waits[below(scope, G_N_ELEMENTS(scattered_waits))];
	}
	if (!has(scope, ACTIVE_MASKS) && one_in(scope, 6))
		generator->features |= YIELDS;

	scope->in_lockstep = has(scope, ACTIVE_MASKS);
	scope->access[BLOCK_ARRAY] = has(scope, BLOCK_WAITS) ? OWN_WORD : NO_ACCESS;
	scope->access[WARP_ARRAY] = has(scope, WARP_WAITS) ? OWN_WORD : NO_ACCESS;
	if (has(scope, VOLATILES))
		scope->access[LANE_ARRAY] = has(scope, YIELDS | SCATTERED_WAITS) ? OWN_WORD :
										   LOCKSTEP;
}

/* Puts each array in global, static shared or dynamic shared memory. The host zeroes the first. */
static void place_arrays(const struct scope *scope, GString *heading)
{
	bool needs_barrier = false;

	for (int array = 0; array < SHARED_ARRAYS; array++) {
		const char *const places[] = {
			FORMAT("(global + %d * WORDS)", array),
			FORMAT("shared%d", array),
			FORMAT("((uint32_t *)accel_dynamic_shared() + %d * WORDS)", array),
		};
		const unsigned int place = below(scope, G_N_ELEMENTS(places));

		scope->generator->shared_arrays[array] =
			array == LANE_ARRAY ? FORMAT("((volatile uint32_t *)%s)", places[place]) :
					      places[place];
		if (!place || scope->access[array] == NO_ACCESS)
			continue;
		g_string_append_printf(
			heading, "\n\tif (!RANK)\n\t\tmemset(%s, 0, accel_warp_count() * %zu);",
			places[place], ACCEL_WARP_SIZE * sizeof(uint32_t));
		needs_barrier = true;
	}
	if (needs_barrier)
		g_string_append(heading, "\n\taccel_block_barrier();");
}

struct kernel generate_kernel(uint32_t seed)
{
	struct generator generator = { .random = g_rand_new_with_seed(seed),
				       .name = FORMAT("random%u", seed),
				       .helpers = g_ptr_array_new(),
				       .source = g_string_new(NULL) };
	struct scope scope = { .generator = &generator, .return_limit = NO_JUMP };
	GString *heading = g_string_new(NULL);
	const struct function *function;

	/* Many are short, so that a bug is likely to show in one that is easy to read. */
	generator.statements_left = 3 + below(&scope, one_in(&scope, 3) ? 6 : MAX_STATEMENTS);
	choose_features(&scope);
	g_string_printf(heading,
			"ACCEL_KERNEL void %s(PARAMETERS, struct words by_value)\n"
			"{\n"
			"\tuint32_t *outer = by_value.words;\n"
			"\toutput += BLOCK * THREADS + RANK;\n"
			"\tglobal += BLOCK * %d * WORDS;",
			generator.name, SHARED_ARRAYS);
	place_arrays(&scope, heading);
	function = generate_function(scope, generator.name, heading->str);
	return (struct kernel){ function, generator.source->str };
}

char *generate_file(uint32_t first_seed, uint32_t count)
{
	GString *file = g_string_new(prelude);

	for (uint32_t i = 0; i < count; i++)
		g_string_append(file, generate_kernel(first_seed + i).source);
	return g_string_free(file, false);
}
