// SPDX-License-Identifier: MIT
/* Symbols of a program with its own LLVM, C++ runtime and GLib. emu must bind to none. */
#include <stdlib.h>

#define FOREIGN(name)    \
	void name(void)  \
	{                \
		abort(); \
	}

FOREIGN(LLVMOrcCreateLLJIT)
FOREIGN(_ZN4llvm11raw_ostream5writeEPKcm)
FOREIGN(_Znwm)
FOREIGN(__register_frame)
FOREIGN(g_malloc0)
FOREIGN(g_hash_table_new)
