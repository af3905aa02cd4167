// SPDX-License-Identifier: MIT
/*
 * What the notes say of the linked code: what a kernel can reach and how much stack that needs, and
 * whether anything prints or reads the floating-point flags. Reading the instructions covers
 * libraries and assembly too.
 */
#include "../../../qemu-device/core/isa/decode.h"
#include "code.h"

#define REGISTER_COUNT 32
/* Where a custom instruction has its operation. */
#define FUNCT7_SHIFT 25

enum {
	CSR_FFLAGS = 1,
	CSR_FCSR = 3
};

/* The most that libgcc's shared prologues, which are called through t0, take for their caller. */
#define SHARED_PROLOGUE_FRAME 112

struct function {
	uint64_t start;
	uint64_t frame; /* the sum of all that it takes from the stack pointer */
	GArray *targets; /* addresses that it jumps to */
	bool jumps_indirectly;
	bool address_taken;
	bool prints;
	bool sized; /* otherwise it may run on into the next */
	unsigned int walk; /* the last one that reached it */
};

struct code {
	GArray *functions; /* sorted by address */
	GArray *addresses; /* that code computes or data holds, and so might be called */
	GPtrArray *pointed_to; /* functions */
	unsigned int walks;
	bool reads_fp_flags;
	bool prints;
};

/* Registers that hold known values, which is how large frames and addresses are made. */
struct constants {
	bool known[REGISTER_COUNT];
	bool from_pc[REGISTER_COUNT];
	int64_t value[REGISTER_COUNT];
};

static uint32_t word_at(const uint8_t *bytes, const uint8_t *end)
{
	uint32_t word = 0;

	if (bytes < end)
		memcpy(&word, bytes, MIN((size_t)(end - bytes), sizeof(word)));
	return word;
}

static bool is_csr_access(struct rv_insn insn, unsigned int csr)
{
	return rv_insn_operation(insn) >= RV_CSRRW && rv_insn_operation(insn) <= RV_CSRRC &&
	       rv_csr_number(insn) == csr;
}

static bool compares_or_converts(struct rv_insn insn)
{
	switch (rv_insn_operation(insn)) {
	case RV_FLE:
	case RV_FLT:
	case RV_FEQ:
	case RV_ANY_TO_INTEGER:
	case RV_ANY_FROM_INTEGER:
		return true;
	default:
		return false;
	}
}

/*
 * Compilers make a comparison or a rounding quiet by saving the flags before it and putting them
 * back after. That works as well when the flags read as zero.
 */
static bool only_saves_flags(struct rv_insn read, const uint8_t *next, const uint8_t *end)
{
	for (bool guards_something = false;; guards_something = true) {
		const struct rv_insn insn = rv_decode(word_at(next, end));

		if (is_csr_access(insn, CSR_FFLAGS))
			return guards_something && insn.opcode == RV_OP_CSRRW &&
			       insn.rs1 == read.rd;
		if (!compares_or_converts(insn))
			return false;
		next += insn.length;
	}
}

static bool reads_fp_flags(struct rv_insn insn, const uint8_t *next, const uint8_t *end)
{
	return insn.rd && (is_csr_access(insn, CSR_FCSR) ||
			   (is_csr_access(insn, CSR_FFLAGS) && !only_saves_flags(insn, next, end)));
}

static bool writes_integer(struct rv_insn insn)
{
	return insn.opcode >= RV_OP_FIRST && rv_insn_format(insn)->rd == RV_BANK_X && insn.rd;
}

static bool has_immediate(struct rv_insn insn)
{
	return rv_insn_format(insn)->immediate != RV_IMM_NONE;
}

/* Aligning the stack pointer down counts as taking the whole alignment. */
static int64_t stack_taken(struct rv_insn insn, const struct constants *constants)
{
	const enum rv_operation operation = rv_insn_operation(insn);
	const int64_t operand = has_immediate(insn) ? insn.imm : constants->value[insn.rs2];

	if (!writes_integer(insn) || insn.rd != RV_SP ||
	    (!has_immediate(insn) && !constants->known[insn.rs2]))
		return 0;
	if (insn.opcode == RV_OP_SLLI)
		return INT64_C(1) << MIN(operand & 63, 32);
	if (insn.rs1 != RV_SP ||
	    (operation != RV_ADD && operation != RV_SUB && operation != RV_AND))
		return 0;
	return MAX(operation == RV_SUB ? operand : -operand, 0);
}

static void note_jump(struct function *function, struct rv_insn insn, uint64_t pc,
		      struct rv_insn previous)
{
	uint64_t target = pc + insn.imm;

	if (insn.opcode == RV_OP_JALR) {
		if (previous.opcode != RV_OP_AUIPC || previous.rd != insn.rs1) {
			function->jumps_indirectly |= insn.rd || insn.rs1 != RV_RA;
			return;
		}
		target += (int64_t)previous.imm - previous.length;
	}
	if (writes_integer(insn) && insn.rd == RV_T0)
		function->frame += SHARED_PROLOGUE_FRAME;
	g_array_append_val(function->targets, target);
}

/* Compilers make a constant from lui, additions and left shifts, and may then move it. */
static void track_constants(struct code *code, struct constants *constants, struct rv_insn insn,
			    uint64_t pc)
{
	const bool moves = insn.opcode == RV_OP_ADD && !insn.rs1;
	const unsigned int source = moves ? insn.rs2 : insn.rs1;
	bool known = constants->known[source], from_pc = false;
	int64_t value = constants->value[source];

	if (!writes_integer(insn))
		return;
	if (moves) {
		from_pc = constants->from_pc[source];
	} else if (has_immediate(insn) && rv_insn_operation(insn) == RV_ADD) {
		value = (uint64_t)value + insn.imm;
		if (constants->from_pc[source])
			g_array_append_val(code->addresses, value);
	} else if (has_immediate(insn) && rv_insn_operation(insn) == RV_SLL) {
		value = (uint64_t)value << (insn.imm & 63);
	} else {
		known = insn.opcode == RV_OP_LUI;
		from_pc = insn.opcode == RV_OP_AUIPC;
		value = insn.imm + (from_pc ? (int64_t)pc : 0);
	}
	constants->known[insn.rd] = known;
	constants->from_pc[insn.rd] = from_pc;
	constants->value[insn.rd] = value;
}

static void scan_function(struct code *code, struct function *function, const uint8_t *bytes,
			  const uint8_t *end)
{
	struct constants constants = { .known[0] = true };
	struct rv_insn previous = { 0 };
	uint64_t pc = function->start;
	bool runs_on = false;

	for (; bytes < end; pc += previous.length) {
		const uint32_t word = word_at(bytes, end);
		const struct rv_insn insn = rv_decode(word);
		const enum rv_operation operation = rv_insn_operation(insn);
		const bool jumps = operation == RV_JAL || operation == RV_JALR;
		const bool is_padding = operation == RV_ILLEGAL ||
					(insn.opcode == RV_OP_ADDI && !insn.rd);

		bytes += insn.length;
		code->reads_fp_flags |= reads_fp_flags(insn, bytes, end);
		function->frame += stack_taken(insn, &constants);
		function->prints |= operation == RV_CUSTOM &&
				    word >> FUNCT7_SHIFT == RVACCEL_INSN_PRINT;
		code->prints |= function->prints;
		if (jumps || (operation >= RV_BEQ && operation <= RV_BGEU))
			note_jump(function, insn, pc, previous);
		if (!is_padding)
			runs_on = !jumps || insn.rd;
		track_constants(code, &constants, insn, pc);
		previous = insn;
	}
	if (runs_on && !function->sized)
		g_array_append_val(function->targets, pc);
}

static int compare_functions(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

/* A function runs up to the next one, since those in assembly often have no size or type. */
static void scan_section(struct code *code, const struct elf_file *program, Elf_Scn *section)
{
	const Elf64_Shdr *header = elf64_getshdr(section);
	const uint8_t *bytes = elf_file_contents(program, header);
	GArray *functions = g_array_new(false, false, sizeof(struct function));
	uint64_t end = header->sh_size;

	for (size_t i = 0; i < program->symbol_count; i++) {
		const struct symbol *symbol = &program->symbols[i];
		struct function function = { .start = symbol->value, .sized = symbol->size };

		if (symbol->section == elf_ndxscn(section) &&
		    symbol->value - header->sh_addr < end &&
		    (symbol->type == STT_FUNC || symbol->binding != STB_LOCAL))
			g_array_append_val(functions, function);
	}
	g_array_sort(functions, compare_functions);

	for (guint i = functions->len; i--;) {
		struct function function = g_array_index(functions, struct function, i);
		uint64_t start = function.start - header->sh_addr;

		if (start == end)
			continue; /* an alias */
		function.targets = g_array_new(false, false, sizeof(uint64_t));
		scan_function(code, &function, bytes + start, bytes + end);
		g_array_append_val(code->functions, function);
		end = start;
	}
}

static struct function *function_at(const struct code *code, uint64_t address)
{
	struct function *functions = &g_array_index(code->functions, struct function, 0);
	guint low = 0, high = code->functions->len;

	while (high - low > 1) {
		guint middle = (low + high) / 2;

		*(functions[middle].start <= address ? &low : &high) = middle;
	}
	return &functions[low];
}

static void mark_addresses(struct code *code, const struct elf_file *program)
{
	const Elf64_Shdr *table = elf_file_find_section(program, ".rela.dyn");

	for (size_t i = 0; table && i < table->sh_size / sizeof(Elf64_Rela); i++)
		g_array_append_val(code->addresses,
				   ((Elf64_Rela *)elf_file_contents(program, table))[i].r_addend);
	for (guint i = 0; i < code->addresses->len; i++) {
		uint64_t address = g_array_index(code->addresses, uint64_t, i);
		struct function *function = function_at(code, address);

		if (function->start == address && !function->address_taken) {
			function->address_taken = true;
			g_ptr_array_add(code->pointed_to, function);
		}
	}
}

struct code *analyse_code(const struct elf_file *program)
{
	struct code *code = g_new0(struct code, 1);

	code->functions = g_array_new(false, false, sizeof(struct function));
	code->pointed_to = g_ptr_array_new();
	code->addresses = g_array_new(false, false, sizeof(uint64_t));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));)
		if (elf64_getshdr(section)->sh_flags & SHF_EXECINSTR)
			scan_section(code, program, section);
	g_array_sort(code->functions, compare_functions);
	mark_addresses(code, program);
	return code;
}

bool code_reads_fp_flags(const struct code *code)
{
	return code->reads_fp_flags;
}

bool code_prints(const struct code *code)
{
	return code->prints;
}

void code_ignore_indirect_calls(struct code *code, uint64_t address)
{
	function_at(code, address)->jumps_indirectly = false;
}

void code_ignore_pointers_to(struct code *code, uint64_t address)
{
	function_at(code, address)->address_taken = false;
}

static void reach(const struct code *code, GQueue *pending, struct function *function)
{
	if (function->walk != code->walks) {
		function->walk = code->walks;
		g_queue_push_tail(pending, function);
	}
}

/* Without recursion no function is on the stack twice, so all that are in reach bound it. */
struct code_reach code_walk(struct code *code, uint64_t entry, uint64_t sought)
{
	GQueue pending = G_QUEUE_INIT;
	struct code_reach found = { 0 };
	bool jumps_anywhere = false;
	struct function *function;

	code->walks++;
	reach(code, &pending, function_at(code, entry));
	while ((function = g_queue_pop_head(&pending))) {
		found.stack_size += function->frame;
		found.prints |= function->prints;
		found.has_sought |= function->start == sought;
		for (guint i = 0; i < function->targets->len; i++)
			reach(code, &pending,
			      function_at(code, g_array_index(function->targets, uint64_t, i)));
		if (!function->jumps_indirectly || jumps_anywhere)
			continue;
		jumps_anywhere = true;
		for (guint i = 0; i < code->pointed_to->len; i++) {
			struct function *other = code->pointed_to->pdata[i];

			if (other->address_taken)
				reach(code, &pending, other);
		}
	}
	return found;
}
