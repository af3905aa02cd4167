// SPDX-License-Identifier: MIT
#include "../indices.h"
#include "block.h"

using namespace accel;

static void storeOperand(BlockFunction &BF, IRBuilder<> &B, size_t Array,
                         Value *V, Type *T) {
  V = B.CreateZExtOrTrunc(V, T);
  markSafe(B.CreateStore(V, BF.element(B, Array, T)));
}

static void checkMask(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Mask = Call.getArgOperand(0);
  Value *Lane = B.CreateAnd(B.CreateTrunc(createRank(B), B.getInt32Ty()),
                            RVACCEL_WARP_SIZE - 1);
  Value *IsBad = B.CreateIsNull(B.CreateAnd(B.CreateLShr(Mask, Lane), 1));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(IsBad, &Call, true));
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  CallInst *Fault =
      B.CreateCall(Call.getModule()->getOrInsertFunction(
                       "__accel_bad_mask", B.getVoidTy(), B.getInt32Ty()),
                   Mask);
  Fault->addParamAttr(0, Attribute::SExt);
  Fault->addFnAttr(Attribute::NoMerge);
  Fault->setDoesNotReturn();
}

/// The narrower value that a shuffle moves, if its result is narrowed again.
static Value *shuffledValue(CallInst &Call) {
  auto *Widened = dyn_cast<ZExtInst>(Call.getArgOperand(1));
  const auto IsNarrowed = [&](const User *U) {
    return isa<TruncInst>(U) && U->getType() == Widened->getSrcTy();
  };
  return Widened && all_of(Call.users(), IsNarrowed) ? Widened->getOperand(0)
                                                     : Call.getArgOperand(1);
}

static Wait storeOperands(BlockFunction &BF, CallInst &Call) {
  Wait W = {*waitOf(Call)};
  W.IsMasked =
      W.Kind >= WAIT_WARP_BARRIER && W.Kind <= WAIT_SHUFFLE &&
      !PatternMatch::match(Call.getArgOperand(0), PatternMatch::m_AllOnes());
  if (W.IsMasked)
    checkMask(Call);

  IRBuilder<> B(&Call);
  if (W.IsMasked)
    storeOperand(BF, B, offsetof(loop_state, masks), Call.getArgOperand(0),
                 B.getInt32Ty());
  if (W.Kind == WAIT_BALLOT || W.Kind == WAIT_BARRIER_COUNT)
    storeOperand(BF, B, offsetof(loop_state, operands),
                 Call.getArgOperand(W.Kind == WAIT_BALLOT), B.getInt64Ty());
  if (W.Kind == WAIT_SHUFFLE) {
    markSafe(B.CreateStore(
        shuffledValue(Call),
        BF.element(B, offsetof(loop_state, operands), B.getInt64Ty())));
    storeOperand(BF, B, offsetof(loop_state, sources),
                 B.CreateAnd(Call.getArgOperand(2), RVACCEL_WARP_SIZE - 1),
                 B.getInt8Ty());
  }
  return W;
}

WaitMap accel::lowerWaits(BlockFunction &BF) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(BF.F))
    if (waitOf(I))
      Calls.push_back(cast<CallInst>(&I));

  // From the end, so that splitting a block moves each instruction only once.
  WaitMap Waits;
  for (CallInst *Call : reverse(Calls)) {
    const Wait W = storeOperands(BF, *Call);
    Waits[Call->getParent()->splitBasicBlock(Call, "resume")] = W;
    if (W.Kind != WAIT_JOIN && !Call->getType()->isVoidTy()) {
      IRBuilder<> B(Call);
      Value *Address =
          BF.element(B, offsetof(loop_state, results), B.getInt64Ty());
      Call->replaceAllUsesWith(B.CreateTrunc(
          markSafe(B.CreateLoad(B.getInt64Ty(), Address)), Call->getType()));
      BF.Layout.exchanges = true;
    }
    Call->eraseFromParent();
  }
  return Waits;
}
