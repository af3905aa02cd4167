// SPDX-License-Identifier: MIT
#include "compare.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "state/context.h"

#define PROGRAM_BUDGET 1000000
#define TRANSLATIONS_BUDGET (1000LL * RV_TRANSLATION_COST)

static struct oracle_reply read_reply(struct rig *rig)
{
	struct oracle_reply reply;

	if (fread(&reply, sizeof(reply), 1, rig->replies) != 1)
		g_error("qemu-riscv64 has stopped answering");
	return reply;
}

/* RV64GC and no more. Debian 12's qemu has no bare processor to add extensions to. */
static char *oracle_processor(void)
{
	g_autofree char *processors = NULL;

	if (!g_spawn_command_line_sync("qemu-riscv64 -cpu help", &processors, NULL, NULL, NULL))
		g_error("cannot run qemu-riscv64");
	if (strstr(processors, "rv64i"))
		return "rv64i,priv_spec=v1.12.0,m=on,a=on,f=on,d=on,c=on,zicsr=on,zifencei=on";
	return "rv64,h=off,zba=off,zbb=off,zbc=off,zbs=off";
}

void rig_init(struct rig *rig)
{
	char *argv[] = { "qemu-riscv64", "-cpu", oracle_processor(), ORACLE_GUEST, NULL };
	GError *error = NULL;
	int input, output;

	if (!g_spawn_async_with_pipes(NULL, argv, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &rig->oracle, &input, &output, NULL, &error))
		g_error("%s", error->message);
	rig->requests = fdopen(input, "w");
	rig->replies = fdopen(output, "r");
	setbuf(rig->requests, NULL);
	read_reply(rig);
	rig->interpreter = machine_new(RV_ENGINE_INTERPRET, ORACLE_DATA_SIZE);
	rig->translator = machine_new(RV_ENGINE_TRANSLATE, ORACLE_DATA_SIZE);
	oracle_fill(rig->initial_data);
}

void rig_fini(struct rig *rig)
{
	fclose(rig->requests);
	fclose(rig->replies);
	waitpid(rig->oracle, NULL, 0);
	machine_free(rig->interpreter);
	machine_free(rig->translator);
}

void rig_load(struct rig *rig, struct machine *machine, const struct program *program)
{
	machine_load(machine, program->code, sizeof(program->code));
	machine_put_data(machine, rig->initial_data);
}

struct outcome rig_run(struct rig *rig, struct machine *machine, const struct program *program)
{
	struct outcome outcome = { .hart = program->hart };
	int64_t budget = PROGRAM_BUDGET + (machine == rig->translator ? TRANSLATIONS_BUDGET : 0);
	uint64_t data[ORACLE_DATA_SIZE / 8];

	rig_load(rig, machine, program);
	outcome.stop = machine_run(machine, &outcome.hart, budget);
	machine_get_data(machine, data);
	outcome.data_hash = oracle_hash(data);
	return outcome;
}

bool same_registers(const struct rv_hart *a, const struct rv_hart *b)
{
	return a->pc == b->pc && !memcmp(a->x, b->x, sizeof(a->x)) &&
	       !memcmp(a->f, b->f, sizeof(a->f)) && a->frm == b->frm && a->fflags == b->fflags;
}

static struct oracle_registers registers_of(const struct rv_hart *hart)
{
	struct oracle_registers registers = { .fcsr = hart->frm << 5 | hart->fflags };

	memcpy(registers.x, hart->x, sizeof(hart->x));
	memcpy(registers.f, hart->f, sizeof(hart->f));
	registers.x[0] = hart->pc;
	return registers;
}

static struct oracle_reply reply_of(const struct outcome *outcome)
{
	struct oracle_reply reply = { registers_of(&outcome->hart), SIGSEGV, outcome->data_hash };

	if (outcome->stop.reason == RV_STOP_CUSTOM ||
	    outcome->stop.error == RVACCEL_ERROR_ILLEGAL_INSTRUCTION)
		reply.signal = SIGILL;
	else if (outcome->stop.error == RVACCEL_ERROR_BREAKPOINT)
		reply.signal = SIGTRAP;
	return reply;
}

static bool same(const char *other, const char *what, int index, uint64_t ours, uint64_t theirs)
{
	if (ours != theirs)
		printf("# %s[%d]: interpreter %#" PRIx64 ", %s %#" PRIx64 "\n", what, index, ours,
		       other, theirs);
	return ours == theirs;
}

static bool same_replies(const char *other, struct oracle_reply ours, struct oracle_reply theirs)
{
	bool agree = same(other, "signal", 0, ours.signal, theirs.signal);

	agree &= same(other, "data", 0, ours.data_hash, theirs.data_hash);
	agree &= same(other, "fcsr", 0, ours.registers.fcsr, theirs.registers.fcsr);
	for (int reg = 0; reg < 32; reg++) {
		agree &= same(other, reg ? "x" : "pc", reg, ours.registers.x[reg],
			      theirs.registers.x[reg]);
		agree &= same(other, "f", reg, ours.registers.f[reg], theirs.registers.f[reg]);
	}
	return agree;
}

bool oracle_agrees(struct rig *rig, const struct program *program, const struct outcome *outcome)
{
	struct oracle_request request = { .registers = registers_of(&program->hart) };
	struct oracle_reply reply;

	memcpy(request.code, program->code, sizeof(request.code));
	if (fwrite(&request, sizeof(request), 1, rig->requests) != 1)
		g_error("qemu-riscv64 has stopped listening");
	reply = read_reply(rig);
	if (!program->hart.exact_fflags)
		reply.registers.fcsr &= ~0x1f;
	return same_replies("qemu", reply_of(outcome), reply);
}

/* Shows the translator where indirect jumps lead, and leaves no other trace. */
static void profile(struct rig *rig, const struct program *program)
{
	struct rv_engine *engine = rig->translator->engine;
	const struct rv_engine_stats stats = engine->stats;

	engine->mode = RV_ENGINE_INTERPRET;
	rig_run(rig, rig->translator, program);
	engine->mode = RV_ENGINE_TRANSLATE;
	engine->stats = stats;
}

bool translator_agrees(struct rig *rig, const struct program *program,
		       const struct outcome *outcome)
{
	static const char name[] = "translator";
	struct outcome other;

	if (program->is_profiled)
		profile(rig, program);
	other = rig_run(rig, rig->translator, program);
	return same_replies(name, reply_of(outcome), reply_of(&other)) &&
	       same(name, "reason", 0, outcome->stop.reason, other.stop.reason) &&
	       same(name, "error", 0, outcome->stop.error, other.stop.error) &&
	       same(name, "access", 0, outcome->stop.access, other.stop.access) &&
	       same(name, "address", 0, outcome->stop.address, other.stop.address);
}
