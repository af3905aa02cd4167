/* SPDX-License-Identifier: MIT */
/*
 * The format of a compiled program: a little-endian ELF64 position-independent executable for
 * RISC-V (lp64d), linked at address zero.
 *
 * - PT_LOAD segments share no page, and none is both writable and executable.
 * - The only relocations are R_RISCV_RELATIVE (and R_RISCV_NONE), in allocated SHT_RELA sections.
 * - PT_TLS, if present, is the start of VMEM, and its data lies within a PT_LOAD segment.
 * - SHT_NOTE sections hold one program note, a kernel note for each kernel, and perhaps a line note.
 *   From version 2 they also hold a variable note and a checksum note.
 *
 * Stored programs must load in every later release. Notes grow at their ends, and a loader skips
 * notes of unknown types. The version rises only for programs that an older loader would run
 * wrongly, or would not check.
 */
#ifndef RVACCEL_PROGRAM_H
#define RVACCEL_PROGRAM_H

#include <stdint.h>

#define RVACCEL_NOTE_OWNER "rvaccel"
#define RVACCEL_NOTE_PROGRAM 1
#define RVACCEL_NOTE_KERNEL 2
#define RVACCEL_NOTE_LINES 3
#define RVACCEL_NOTE_VARIABLES 4
#define RVACCEL_NOTE_CHECKSUM 5

/*
 * Version 1 has no checksum, so no later version may differ from 1 in a single bit (3, 5, 9 and so
 * on): one flipped bit would turn the check off.
 */
#define RVACCEL_PROGRAM_VERSION 4

/* Some of the code reads the floating-point exception flags. */
#define RVACCEL_PROGRAM_EXACT_FP_FLAGS (1U << 0)
/* None of the code prints, so the host need not listen for text. */
#define RVACCEL_PROGRAM_SILENT (1U << 1)

/* No thread keeps a stack while it waits, so in a grid one stack a core is enough. */
#define RVACCEL_KERNEL_ONE_STACK (1U << 0)
/* The kernel reaches no code that prints, whatever the rest of the program does. */
#define RVACCEL_KERNEL_SILENT (1U << 1)

struct rvaccel_program_note {
	uint32_t version;
	uint32_t flags;
	uint32_t isa; /* the extensions that it needs, as in RVACCEL_ISA_RV64GC */
};

/*
 * A kernel note's data is this header, its parameters in order, and then NUL-terminated names,
 * which are given as offsets from the start of the data. The data is aligned to four bytes only.
 */
struct rvaccel_kernel_note {
	uint32_t header_size;
	uint32_t param_size;
	uint32_t param_count;
	uint32_t name;
	/* The code that unpacks the argument block at a0, calls the kernel and exits. */
	uint64_t entry;
	uint32_t args_size;
	/* Enough for the kernel and its callees, except for recursion and variable frames. */
	uint32_t stack_size;
	/* Bytes at the start of VMEM that hold variables, when it runs in a group. */
	uint32_t vmem_size;
	uint32_t flags;
	/*
	 * Runs the kernel as a grid, whose struct rvaccel_grid follows the parameters at the next
	 * multiple of eight. Each core needs a stack for every thread of a block, unless the kernel
	 * has RVACCEL_KERNEL_ONE_STACK. Dynamic shared memory is the VMEM from grid_vmem_size,
	 * rounded up to RVACCEL_SHARED_ALIGNMENT.
	 */
	uint64_t grid_entry;

	/* The rest is new in version 4. */

	/* At most vmem_size, since it leaves out the shared memory of other kernels. */
	uint32_t grid_vmem_size;
	uint32_t symbol; /* a second name, by which the host can find the kernel too */
	/* More bytes of stack, whatever size the host chooses: once, and for each thread of a block. */
	uint32_t block_stack_size;
	uint32_t thread_stack_size;
	/* Where a list of 32-bit offsets is, one for each long double in the argument block. */
	uint32_t long_doubles;
	uint32_t long_double_count;
};

#define RVACCEL_SHARED_ALIGNMENT 16
#define RVACCEL_WARP_SIZE 32

/*
 * A grid's shape, x first. Threads are numbered from zero with x fastest, block after block, and
 * there are fewer than 2^63. No dimension is zero.
 */
struct rvaccel_grid {
	uint32_t blocks[3];
	uint32_t block_size[3];
	/* A thread runs only if its block's index times the size plus its own is below this. */
	uint64_t global_size[3];
	/* Added to that sum to give the thread's global index. */
	uint64_t global_offset[3];
	uint32_t dynamic_shared_size;
	uint32_t reserved;
};

/* Enumerations count as their integer type, bool as unsigned, and references as pointers. */
enum rvaccel_param_kind {
	RVACCEL_PARAM_BYTES = 0, /* a struct, or anything else that has no kind of its own */
	RVACCEL_PARAM_POINTER = 1,
	RVACCEL_PARAM_SIGNED = 2,
	RVACCEL_PARAM_UNSIGNED = 3,
	RVACCEL_PARAM_FLOAT = 4,
	RVACCEL_PARAM_CHAR = 5, /* plain char, which takes an argument of either sign */
	RVACCEL_PARAM_INTEGER = 6, /* an integer in LLVM IR, which does so too */
};

struct rvaccel_param_note {
	uint32_t name; /* empty for an unnamed parameter */
	uint32_t kind;
	uint32_t offset; /* in the argument block */
	uint32_t size;
};

/*
 * A line note's data is this header, its lines by rising address, and then NUL-terminated names of
 * files. It summarises the debugging information, so that a loader need not read DWARF.
 */
struct rvaccel_line_note {
	uint32_t header_size;
	uint32_t line_size;
	uint32_t line_count;
};

/* Covers the code from its address up to the next entry's. */
struct rvaccel_line {
	uint32_t address;
	uint32_t line; /* zero for code that is not from the program's own source */
	uint32_t file; /* an offset from the first name */
};

/*
 * A variable note's data is this header, its variables, and then NUL-terminated names, which are
 * given as offsets from the start of the data. Version 1 has its variables only in .symtab.
 */
struct rvaccel_variable_note {
	uint32_t header_size;
	uint32_t variable_size;
	uint32_t variable_count;
};

#define RVACCEL_VARIABLE_VMEM (1U << 0)
/* Other variables may share this one's name. A lookup by name prefers a non-static variable. */
#define RVACCEL_VARIABLE_STATIC (1U << 1)

struct rvaccel_variable {
	uint32_t name; /* as written in the source */
	uint32_t symbol;
	uint32_t address; /* or its offset in VMEM */
	uint32_t size;
	uint32_t flags;
};

/*
 * The CRC-32, as zlib computes it, of all that decides what a program does, and of nothing that
 * strip changes. First, for each program header in order, with each field widened to 64 bits:
 *
 * - PT_LOAD, unless p_memsz is zero: p_type, p_vaddr, p_filesz, p_memsz, p_flags, p_align, and then
 *   the segment's bytes in the file.
 * - PT_TLS, unless p_filesz is zero: p_type, p_vaddr and p_filesz.
 *
 * Then, for each section in order:
 *
 * - Allocated SHT_RELA: its bytes.
 * - SHT_NOTE: the Elf64_Nhdr and the unpadded data of each note of this owner, except this note.
 */
struct rvaccel_checksum_note {
	uint32_t crc;
};

/* What accel-cc --embed defines in the host's program, aligned to eight bytes. */
struct rvaccel_embedded_program {
	uint64_t size;
	unsigned char elf[];
};

#endif
