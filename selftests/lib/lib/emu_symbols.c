// SPDX-License-Identifier: MIT
/* What a program exports if it has its own LLVM, C++ runtime and GLib. None of it is for emu. */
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
