// SPDX-License-Identifier: MIT
// Making a warp's lanes behave as if they ran in lockstep, and polling end.
#ifndef ACCEL_CC_PASSES_LOCKSTEP_H
#define ACCEL_CC_PASSES_LOCKSTEP_H

#include "calls.h"

namespace accel {

// convergence.cpp
/// Keeps the optimiser from changing which threads meet, or what they see.
void protectConvergence(Program &P);
/// For when the hidden waits are in place.
void removeMarks(Function &F);
/// Gives each loop one entry, a preheader and one latch.
void normaliseLoops(Function &F);
/// Each block after those that lead to it, and each loop's blocks together.
std::vector<BasicBlock *> orderBlocks(Function &F, const LoopInfo &LI);
CallInst *createWait(IRBuilder<> &B, StringRef Name);

// These take a function with normal loops, and say whether they added waits.

// joins.cpp
/// IsBuffer tells whether a value is a pointer that the host passed. Without
/// it, the function's callers are unknown.
bool addJoins(Function &F, const CallEffects &Effects,
              function_ref<bool(const Value *)> IsBuffer);

// polling.cpp
bool addPolls(Function &F, const CallEffects &Effects);

} // namespace accel

#endif
