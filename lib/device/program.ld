/* SPDX-License-Identifier: MIT */
/*
 * Two segments. Constants share the executable segment, which cores cannot write, so the translator
 * can trust jump tables and virtual tables.
 */
PHDRS {
	code PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
	vmem PT_TLS;
	dynamic PT_DYNAMIC;
}

SECTIONS {
	. = 0;
	.dynsym : { *(.dynsym) } :code
	.dynstr : { *(.dynstr) }
	.hash : { *(.hash) }
	.rela.dyn : { *(.rela.dyn) }
	.dynamic : { *(.dynamic) } :code :dynamic
	.text : { *(.text .text.*) } :code
	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
	.data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
	.got : { *(.got .got.*) }

	/* .tbss does not advance the address, so what follows must not fall before its start. */
	. = ALIGN(MAX(4096, ALIGNOF(.tbss)));
	.tdata : { *(.tdata .tdata.*) } :data :vmem
	/* Shared memory comes last, since each kernel uses only as much of it as it needs. */
	.tbss : { *(.tbss .tbss.*) *(.llvm.linkonce.tb.accel_shared) } :data :vmem
	.data : { *(.data .data.* .sdata .sdata.*) } :data
	/*
	 * If .tbss ended the segment, GNU strip would shorten the segment and break the checksum.
	 */
	.bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* COMMON) . += SIZEOF(.tbss) ? 1 : 0; }
	/* Left to itself, the linker would put sections of other names among the constants. */
	.data.named : { INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE) *(*) }

	/DISCARD/ : { *(.eh_frame .comment .accel_signatures .accel_ir) }
}
