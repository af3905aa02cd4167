// SPDX-License-Identifier: MIT
/* Loads passes/, and describes a build to it. */
#include <dlfcn.h>

#include "build.h"
#include "common/sysinfo.h"
#include "common/toolchain.h"

static typeof(run_passes) *run_in_module;

void ir_stage_load(void)
{
	void *module = dlopen(path_beside_executable(PASSES_MODULE), RTLD_LAZY);

	run_in_module = module ? dlsym(module, "run_passes") : NULL;
	if (!run_in_module)
		fail("the installation is incomplete: %s", dlerror());
}

void ir_stage_run(const struct options *options, GArray *inputs, const char *output,
		  enum passes_output output_kind)
{
	const char *const libraries[] = { runtime_path("libaccel-device.a"), LIBC, LIBGCC };

	for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
		const struct passes_input library = { libraries[i], libraries[i], PASSES_LIBRARY, 0,
						      false };

		g_array_append_val(inputs, library);
	}
	ir_stage_load();
	set_interruptible(true);
	run_in_module(&(struct passes_request){
		.inputs = (struct passes_input *)inputs->data,
		.input_count = inputs->len,
		.output = output,
		.output_kind = output_kind,
		.loops = options->loops,
		.llvm_options = (char **)options->llvm_flags->pdata,
		.keep_debug = options->keep_debug,
		.explain_stacks = options->explain_stacks,
	});
	set_interruptible(false);
}
