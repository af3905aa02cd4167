// SPDX-License-Identifier: MIT
// The functions of <accel/grid.h> that give a thread's place in its grid.
#ifndef ACCEL_CC_PASSES_INDICES_H
#define ACCEL_CC_PASSES_INDICES_H

#include "program.h"

namespace accel {
class CallEffects;

bool isPlaceFunction(const Function &F);
bool asksForPlace(const Value &V);
/// Whether it does so for something that differs among a block's threads.
bool asksForThread(const Value &V);
Value *createRank(IRBuilder<> &B);

/// Tells LLVM what these functions do, and the ranges of their results.
void declarePlaceFunctions(Module &M);

/// The running thread's thread_place.
Value *createThreadPlace(IRBuilder<> &B);
Value *createFieldAddress(IRBuilder<> &B, Value *Struct, size_t Offset);
Value *createBlockField(IRBuilder<> &B, Value *Thread, size_t Offset);

/// These replace a call, given the thread's indices or the block_place.
void answerForThread(CallInst &Call, ArrayRef<Value *> Index, Value *Rank);
void answerForBlock(CallInst &Call, Value *Block);
/// Replaces all the remaining calls with loads from the top of the stack.
void answerFromStack(Program &P);

} // namespace accel

#endif
