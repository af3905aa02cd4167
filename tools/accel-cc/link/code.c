// SPDX-License-Identifier: MIT
/*
 * What the notes say of the linked code: what a kernel can reach and how much stack that needs, and
 * whether anything prints or reads the floating-point flags. Reading the instructions covers
 * libraries and assembly too.
 */
#include "code.h"
#include "kernels.h"
#include "riscv.h"

enum {
	CSR_FFLAGS = 1,
	CSR_FCSR = 3,
	FUNCT3_CSRRW = 1
};

/* The top five bits of OP_FP instructions. */
enum {
	FUNCT5_COMPARE = 0x14,
	FUNCT5_TO_INTEGER = 0x18,
	FUNCT5_FROM_INTEGER = 0x1a
};

/* The most that libgcc's shared prologues, which are called through t0, take for their caller. */
#define SHARED_PROLOGUE_FRAME 112

/* A compressed instruction is expanded if it matters here, and otherwise has no opcode. */
struct instruction {
	unsigned int size, opcode, funct3, funct7, rd, rs1, rs2;
	int64_t immediate;
};

struct function {
	uint64_t start;
	uint64_t frame; /* the sum of all that it takes from the stack pointer */
	GArray *targets; /* addresses that it jumps to */
	bool jumps_indirectly;
	bool address_taken;
	bool prints;
	bool sized; /* otherwise it may run on into the next */
	bool reached; /* in the last walk */
};

struct code {
	GArray *functions; /* sorted by address */
	GArray *addresses; /* that code computes or data holds, and so might be called */
	bool reads_fp_flags;
	bool prints;
};

/* Registers that hold known values, which is how large frames and addresses are made. */
struct constants {
	bool known[REGISTER_COUNT];
	bool from_pc[REGISTER_COUNT];
	int64_t value[REGISTER_COUNT];
};

static uint32_t bits(uint32_t word, unsigned int high, unsigned int low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

/* The sign of an immediate, which is the word's bit @from, extended from bit @to up. */
static int64_t sign(uint32_t word, unsigned int from, unsigned int to)
{
	return bits(word, from, from) ? -(INT64_C(1) << to) : 0;
}

static struct instruction decode_full(uint32_t word)
{
	struct instruction insn = {
		.size = 4,
		.opcode = bits(word, 6, 0),
		.rd = bits(word, 11, 7),
		.funct3 = bits(word, 14, 12),
		.rs1 = bits(word, 19, 15),
		.rs2 = bits(word, 24, 20),
		.funct7 = bits(word, 31, 25),
		.immediate = sign(word, 31, 11) | bits(word, 30, 20),
	};

	if (insn.opcode == OP_LUI || insn.opcode == OP_AUIPC)
		insn.immediate = sign(word, 31, 31) | bits(word, 30, 12) << 12;
	else if (insn.opcode == OP_JAL)
		insn.immediate = sign(word, 31, 20) | bits(word, 19, 12) << 12 |
				 bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1;
	else if (insn.opcode == OP_BRANCH)
		insn.immediate = sign(word, 31, 12) | bits(word, 7, 7) << 11 |
				 bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1;
	return insn;
}

static struct instruction decode_compressed(uint32_t word)
{
	unsigned int rd = bits(word, 11, 7), rs2 = bits(word, 6, 2);
	struct instruction insn = { .size = 2,
				    .rd = rd,
				    .rs1 = rd,
				    .rs2 = rs2,
				    .immediate = sign(word, 12, 5) | rs2 };

	/* In octal: the quadrant, then funct3. */
	switch (bits(word, 1, 0) << 3 | bits(word, 15, 13)) {
	case 010: /* c.addi */
	case 011: /* c.addiw */
		insn.opcode = OP_IMM;
		break;
	case 012: /* c.li */
		insn.opcode = OP_IMM;
		insn.rs1 = ZERO;
		break;
	case 020: /* c.slli */
		insn.opcode = OP_IMM;
		insn.funct3 = FUNCT3_SLL;
		break;
	case 013: /* c.lui, or c.addi16sp */
		insn.opcode = rd == SP ? OP_IMM : OP_LUI;
		insn.immediate = rd != SP ? insn.immediate * 4096 :
					    sign(word, 12, 9) | bits(word, 4, 3) << 7 |
						    bits(word, 5, 5) << 6 | bits(word, 2, 2) << 5 |
						    bits(word, 6, 6) << 4;
		break;
	case 015: /* c.j */
		insn.opcode = OP_JAL;
		insn.rd = ZERO;
		insn.immediate = sign(word, 12, 11) | bits(word, 8, 8) << 10 |
				 bits(word, 10, 9) << 8 | bits(word, 6, 6) << 7 |
				 bits(word, 7, 7) << 6 | bits(word, 2, 2) << 5 |
				 bits(word, 11, 11) << 4 | bits(word, 5, 3) << 1;
		break;
	case 016: /* c.beqz */
	case 017: /* c.bnez */
		insn.opcode = OP_BRANCH;
		insn.immediate = sign(word, 12, 8) | bits(word, 6, 5) << 6 | bits(word, 2, 2) << 5 |
				 bits(word, 11, 10) << 3 | bits(word, 4, 3) << 1;
		break;
	case 024: /* c.mv and c.add, or c.jr and c.jalr */
		if (rs2) {
			insn.opcode = OP_REG;
			insn.rs1 = bits(word, 12, 12) ? rd : ZERO;
		} else if (rd) {
			insn.opcode = OP_JALR;
			insn.rd = bits(word, 12, 12) ? RA : ZERO;
			insn.immediate = 0;
		}
		break;
	}
	return insn;
}

static struct instruction decode(const uint8_t *bytes, const uint8_t *end)
{
	uint32_t word = 0;

	if (bytes < end)
		memcpy(&word, bytes, MIN((size_t)(end - bytes), sizeof(word)));
	return bits(word, 1, 0) == 3 ? decode_full(word) : decode_compressed(word);
}

static bool is_csr_access(const struct instruction *insn, int64_t csr)
{
	return insn->opcode == OP_SYSTEM && insn->funct3 && insn->immediate == csr;
}

/*
 * Compilers make a comparison or a rounding quiet by saving the flags before it and putting them
 * back after. That works as well when the flags read as zero.
 */
static bool only_saves_flags(const struct instruction *read, const uint8_t *next,
			     const uint8_t *end)
{
	for (bool guards_something = false;; guards_something = true) {
		struct instruction insn = decode(next, end);
		unsigned int funct5 = insn.funct7 >> 2;

		if (is_csr_access(&insn, CSR_FFLAGS))
			return guards_something && insn.funct3 == FUNCT3_CSRRW &&
			       insn.rs1 == read->rd;
		if (insn.opcode != OP_FP ||
		    (funct5 != FUNCT5_COMPARE && funct5 != FUNCT5_TO_INTEGER &&
		     funct5 != FUNCT5_FROM_INTEGER))
			return false;
		next += insn.size;
	}
}

static bool reads_fp_flags(const struct instruction *insn, const uint8_t *next, const uint8_t *end)
{
	return insn->rd != ZERO &&
	       (is_csr_access(insn, CSR_FCSR) ||
		(is_csr_access(insn, CSR_FFLAGS) && !only_saves_flags(insn, next, end)));
}

/* Aligning the stack pointer down counts as taking the whole alignment. */
static int64_t stack_taken(const struct instruction *insn, const struct constants *constants)
{
	int64_t operand = insn->opcode == OP_IMM ? insn->immediate : constants->value[insn->rs2];

	if (insn->rd != SP ||
	    (insn->opcode != OP_IMM && (insn->opcode != OP_REG || !constants->known[insn->rs2])))
		return 0;
	if (insn->opcode == OP_IMM && insn->funct3 == FUNCT3_SLL)
		return INT64_C(1) << MIN(operand & 63, 32);
	if (insn->rs1 != SP || (insn->funct3 != FUNCT3_ADD && insn->funct3 != FUNCT3_AND))
		return 0;
	return MAX(insn->opcode == OP_REG && insn->funct7 == FUNCT7_SUB ? operand : -operand, 0);
}

static void note_jump(struct function *function, const struct instruction *insn, uint64_t pc,
		      const struct instruction *previous)
{
	uint64_t target = pc + insn->immediate;

	if (insn->opcode == OP_JALR) {
		if (previous->opcode != OP_AUIPC || previous->rd != insn->rs1) {
			function->jumps_indirectly |= insn->rd != ZERO || insn->rs1 != RA;
			return;
		}
		target += previous->immediate - previous->size;
	}
	if (insn->opcode != OP_BRANCH && insn->rd == T0)
		function->frame += SHARED_PROLOGUE_FRAME;
	g_array_append_val(function->targets, target);
}

static bool writes_no_constant(const struct instruction *insn)
{
	switch (insn->opcode) {
	case 0:
	case OP_STORE:
	case OP_STORE_FP:
	case OP_LOAD_FP:
	case OP_MADD:
	case OP_MSUB:
	case OP_NMSUB:
	case OP_NMADD:
	case OP_FP:
	case OP_BRANCH:
		return true;
	default:
		return insn->rd == ZERO;
	}
}

/* Compilers make a constant from lui, additions and left shifts, and may then move it. */
static void track_constants(struct code *code, struct constants *constants,
			    const struct instruction *insn, uint64_t pc)
{
	const bool immediate = insn->opcode == OP_IMM || insn->opcode == OP_IMM_32;
	const bool moves = insn->opcode == OP_REG && insn->funct3 == FUNCT3_ADD && !insn->funct7 &&
			   insn->rs1 == ZERO;
	const unsigned int source = moves ? insn->rs2 : insn->rs1;
	bool known = constants->known[source], from_pc = false;
	int64_t value = constants->value[source];

	if (writes_no_constant(insn))
		return;
	if (moves) {
		from_pc = constants->from_pc[source];
	} else if (immediate && insn->funct3 == FUNCT3_ADD) {
		value = (uint64_t)value + insn->immediate;
		if (constants->from_pc[source])
			g_array_append_val(code->addresses, value);
	} else if (immediate && insn->funct3 == FUNCT3_SLL) {
		value = (uint64_t)value << (insn->immediate & 63);
	} else {
		known = insn->opcode == OP_LUI;
		from_pc = insn->opcode == OP_AUIPC;
		value = insn->immediate + (from_pc ? (int64_t)pc : 0);
	}
	constants->known[insn->rd] = known;
	constants->from_pc[insn->rd] = from_pc;
	constants->value[insn->rd] = value;
}

static void scan_function(struct code *code, struct function *function, const uint8_t *bytes,
			  const uint8_t *end)
{
	struct constants constants = { .known[ZERO] = true };
	struct instruction previous = { 0 };
	uint64_t pc = function->start;
	bool runs_on = false;

	for (; bytes < end; pc += previous.size) {
		struct instruction insn = decode(bytes, end);
		bool jumps = insn.opcode == OP_JAL || insn.opcode == OP_JALR;

		bytes += insn.size;
		code->reads_fp_flags |= reads_fp_flags(&insn, bytes, end);
		function->frame += stack_taken(&insn, &constants);
		function->prints |= insn.opcode == RVACCEL_OPCODE_CUSTOM &&
				    insn.funct7 == RVACCEL_INSN_PRINT;
		code->prints |= function->prints;
		if (jumps || insn.opcode == OP_BRANCH)
			note_jump(function, &insn, pc, &previous);
		/* Padding is zeroes or no-ops. */
		if (jumps || insn.rd != ZERO || (insn.opcode && insn.opcode != OP_IMM))
			runs_on = !jumps || insn.rd != ZERO;
		track_constants(code, &constants, &insn, pc);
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

		function->address_taken |= function->start == address;
	}
}

struct code *analyse_code(const struct elf_file *program)
{
	struct code *code = g_new0(struct code, 1);

	code->functions = g_array_new(false, false, sizeof(struct function));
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

void code_ignore_pointers(struct code *code, uint64_t address)
{
	struct function *function = function_at(code, address);

	function->jumps_indirectly = false;
	function->address_taken = false;
}

static void reach(GQueue *pending, struct function *function)
{
	if (!function->reached) {
		function->reached = true;
		g_queue_push_tail(pending, function);
	}
}

/* Without recursion no function is on the stack twice, so all that are in reach bound it. */
uint64_t code_stack_size(struct code *code, uint64_t entry)
{
	GQueue pending = G_QUEUE_INIT;
	bool jumps_anywhere = false;
	struct function *function;
	uint64_t size = 0;

	for (guint i = 0; i < code->functions->len; i++)
		g_array_index(code->functions, struct function, i).reached = false;
	reach(&pending, function_at(code, entry));
	while ((function = g_queue_pop_head(&pending))) {
		size += function->frame;
		for (guint i = 0; i < function->targets->len; i++)
			reach(&pending,
			      function_at(code, g_array_index(function->targets, uint64_t, i)));
		if (!function->jumps_indirectly || jumps_anywhere)
			continue;
		jumps_anywhere = true;
		for (guint i = 0; i < code->functions->len; i++) {
			struct function *other =
				&g_array_index(code->functions, struct function, i);

			if (other->address_taken)
				reach(&pending, other);
		}
	}
	return size;
}

bool code_reaches(struct code *code, uint64_t entry, uint64_t address)
{
	code_stack_size(code, entry);
	return function_at(code, address)->reached;
}

bool code_prints_from(struct code *code, uint64_t entry)
{
	code_stack_size(code, entry);
	for (guint i = 0; i < code->functions->len; i++) {
		const struct function *function =
			&g_array_index(code->functions, struct function, i);

		if (function->reached && function->prints)
			return true;
	}
	return false;
}
