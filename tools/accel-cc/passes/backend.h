// SPDX-License-Identifier: MIT
// LLVM's own passes and code generator, set up for the cores.
#ifndef ACCEL_CC_PASSES_BACKEND_H
#define ACCEL_CC_PASSES_BACKEND_H

#include "program.h"

namespace accel {

constexpr StringLiteral TargetTriple = "riscv64-unknown-unknown-elf";
constexpr StringLiteral TargetABI = "lp64d";
const DataLayout &targetLayout();

/// The first half of -O2, which inlines and simplifies.
void simplifyModule(Program &P);
/// The second half.
void optimiseModule(Program &P);
/// Runs function passes, named as for opt -passes, even on an optnone function.
void runPasses(Function &F, StringRef Pipeline);
void writeCode(Program &P, StringRef Path, bool AsText);

} // namespace accel

#endif
