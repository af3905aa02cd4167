// SPDX-License-Identifier: MIT
#include "translator.h"

#include <inttypes.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "translator/emission/emit.h"

/* The guest's code is optimised already. These passes tidy the emitted IR, and find rotates. */
#define PASSES "function(mem2reg,adce,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"

/* Each section of an object takes whole pages, and ORC keeps records of it. */
#define OBJECT_OVERHEAD (16U << 10)

struct rv_jit {
	LLVMTargetMachineRef machine;
	LLVMOrcLLJITRef orc;
	uint64_t serial;
	FILE *perf_map; /* NULL unless asked for */
	unsigned int next_site[RV_DIRECTIONS][RV_SITE_CLASSES];
};

static bool succeeded(LLVMErrorRef error)
{
	char *message;

	if (!error)
		return true;
	message = LLVMGetErrorMessage(error);
	g_warning("rvaccel: cannot translate, so code is interpreted: %s", message);
	LLVMDisposeErrorMessage(message);
	return false;
}

/* For the functions that report failure with a message. Frees it. */
static bool failed_with(char *message)
{
	succeeded(LLVMCreateStringError(message));
	LLVMDisposeMessage(message);
	return false;
}

static bool create_machine(struct rv_jit *jit)
{
	const char *triple = LLVMOrcLLJITGetTripleString(jit->orc);
	char *cpu, *features, *message;
	LLVMTargetRef target;

	if (LLVMGetTargetFromTriple(triple, &target, &message))
		return failed_with(message);
	cpu = LLVMGetHostCPUName();
	features = LLVMGetHostCPUFeatures();
	jit->machine = LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelLess,
					       LLVMRelocPIC, LLVMCodeModelSmall);
	LLVMDisposeMessage(features);
	LLVMDisposeMessage(cpu);
	return true;
}

static void start_module(struct rv_jit *jit, struct ir *ir)
{
	ir_init(ir);
	LLVMSetTarget(ir->module, LLVMOrcLLJITGetTripleString(jit->orc));
	LLVMSetDataLayout(ir->module, LLVMOrcLLJITGetDataLayoutStr(jit->orc));
}

static bool optimise(struct rv_jit *jit, struct ir *ir)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(ir->module, PASSES, jit->machine, options);

	LLVMDisposePassBuilderOptions(options);
	return succeeded(error);
}

static uint64_t function_size(LLVMMemoryBufferRef object, const char *name)
{
	char *message;
	LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
	LLVMSymbolIteratorRef symbol;
	uint64_t size = 0;

	if (!binary)
		return failed_with(message);
	symbol = LLVMObjectFileCopySymbolIterator(binary);
	for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol))
		if (!strcmp(LLVMGetSymbolName(symbol), name))
			size = LLVMGetSymbolSize(symbol);
	LLVMDisposeSymbolIterator(symbol);
	LLVMDisposeBinary(binary);
	return size;
}

/* Where perf looks for the symbols of generated code. */
static FILE *open_perf_map(void)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "ae");

	if (map)
		setlinebuf(map);
	else
		g_warning("rvaccel: cannot open %s: %s", path, g_strerror(errno));
	return map;
}

/* Compiles the module, links it under the result's tracker, and finds one of its functions. */
static bool load(struct rv_jit *jit, struct ir *ir, const char *name, struct rv_translation *result)
{
	LLVMOrcExecutorAddress address;
	LLVMMemoryBufferRef object;
	uint64_t size;
	char *message;

	if (!optimise(jit, ir))
		return false;
	if (LLVMTargetMachineEmitToMemoryBuffer(jit->machine, ir->module, LLVMObjectFile, &message,
						&object))
		return failed_with(message);
	result->bytes = LLVMGetBufferSize(object) + OBJECT_OVERHEAD;
	size = jit->perf_map ? function_size(object, name) : 0;
	if (!succeeded(LLVMOrcLLJITAddObjectFileWithRT(jit->orc, result->tracker, object)) ||
	    !succeeded(LLVMOrcLLJITLookup(jit->orc, &address, name)))
		return false;
	result->function = (void *)address;
	if (jit->perf_map)
		fprintf(jit->perf_map, "%" PRIx64 " %" PRIx64 " %s\n", address, size, name);
	return true;
}

static LLVMOrcResourceTrackerRef new_tracker(struct rv_jit *jit)
{
	return LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit->orc));
}

static bool load_runtime(struct rv_jit *jit, rv_enter_fn *enter)
{
	struct rv_translation runtime = { .tracker = new_tracker(jit) };
	struct ir ir;
	bool loaded;

	start_module(jit, &ir);
	rv_runtime_define(&ir);
	loaded = load(jit, &ir, RV_ENTER_SYMBOL, &runtime);
	ir_fini(&ir);
	/* Releasing a tracker without removing it keeps its code for the life of the JIT. */
	LLVMOrcReleaseResourceTracker(runtime.tracker);
	*enter = (rv_enter_fn)runtime.function;
	return loaded;
}

/*
 * Defines the libm functions that LLVM calls where the host lacks an instruction. LLVM would
 * otherwise look among the program's global symbols, which need not include libm's.
 */
static bool define_library_calls(struct rv_jit *jit)
{
#define CALL(function) { #function, (uintptr_t)(function) }
#define BOTH_PRECISIONS(function) CALL(function), CALL(function##f)
	const struct {
		const char *name;
		uintptr_t address;
	} calls[] = {
		BOTH_PRECISIONS(fma),	BOTH_PRECISIONS(floor),	    BOTH_PRECISIONS(ceil),
		BOTH_PRECISIONS(round), BOTH_PRECISIONS(roundeven), BOTH_PRECISIONS(trunc),
	};
#undef BOTH_PRECISIONS
#undef CALL
	const LLVMJITSymbolFlags flags = { .GenericFlags = LLVMJITSymbolGenericFlagsExported |
							   LLVMJITSymbolGenericFlagsCallable };
	LLVMOrcCSymbolMapPair symbols[G_N_ELEMENTS(calls)];

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		symbols[i] = (LLVMOrcCSymbolMapPair){
			.Name = LLVMOrcLLJITMangleAndIntern(jit->orc, calls[i].name),
			.Sym = { .Address = calls[i].address, .Flags = flags },
		};
	return succeeded(
		LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit->orc),
				      LLVMOrcAbsoluteSymbols(symbols, G_N_ELEMENTS(symbols))));
}

static void start_llvm(void)
{
	LLVMInitializeNativeTarget();
	LLVMInitializeNativeAsmPrinter();
}

struct rv_jit *rv_jit_new(rv_enter_fn *enter)
{
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	struct rv_jit *jit = g_new0(struct rv_jit, 1);

	pthread_once(&started, start_llvm);
	if (secure_getenv("ACCEL_PERF_MAP"))
		jit->perf_map = open_perf_map();
	if (!succeeded(LLVMOrcCreateLLJIT(&jit->orc, NULL)) || !create_machine(jit) ||
	    !define_library_calls(jit) || !load_runtime(jit, enter))
		g_clear_pointer(&jit, rv_jit_free);
	return jit;
}

void rv_jit_free(struct rv_jit *jit)
{
	if (!jit)
		return;
	if (jit->perf_map)
		fclose(jit->perf_map);
	if (jit->machine)
		LLVMDisposeTargetMachine(jit->machine);
	if (jit->orc)
		succeeded(LLVMOrcDisposeLLJIT(jit->orc));
	g_free(jit);
}

struct rv_translation *rv_jit_compile(struct rv_jit *jit, const struct rv_region *region)
{
	g_autofree char *name =
		g_strdup_printf("rv_%" PRIx32 "_%" PRIu64, region->blocks[0].offset, jit->serial++);
	struct rv_translation *translation = g_new0(struct rv_translation, 1);
	struct ir ir;

	translation->jit = jit;
	translation->tracker = new_tracker(jit);
	start_module(jit, &ir);
	emit_region(&ir, region, name, jit->next_site);
	if (!load(jit, &ir, name, translation))
		g_clear_pointer(&translation, rv_translation_free);
	ir_fini(&ir);
	return translation;
}

void rv_translation_free(void *opaque)
{
	struct rv_translation *translation = opaque;
	LLVMOrcExecutionSessionRef session = LLVMOrcLLJITGetExecutionSession(translation->jit->orc);

	succeeded(LLVMOrcResourceTrackerRemove(translation->tracker));
	LLVMOrcReleaseResourceTracker(translation->tracker);
	LLVMOrcSymbolStringPoolClearDeadEntries(
		LLVMOrcExecutionSessionGetSymbolStringPool(session));
	g_free(translation);
}
