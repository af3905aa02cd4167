/* SPDX-License-Identifier: MIT */
/* A flat image of code and constants, at CODE_ADDRESS. Nothing may write to it. */
SECTIONS {
	. = 0x15a5a00000;
	.text : { *(.start) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.* .sdata .sdata.*) }
	/DISCARD/ : { *(.eh_frame) }
}
