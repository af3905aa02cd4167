// SPDX-License-Identifier: MIT
// What keeps a kernel from running as loops: every wait must be inlined in it.
#include "loops.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Demangle/Demangle.h"

using namespace accel;

/// Inlining can make code grow exponentially.
constexpr uint64_t MaxInlinedSize = 100000;

/// On a stack, variables with separate lifetimes share memory. Loops keep all.
constexpr uint64_t MaxPrivateSize = 256 << 10;

static std::string nameOf(const Function &F) { return demangle(F.getName()); }

/// The stack can be shared among threads only if its frame has a fixed size.
static const char *ownObstacle(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return Slot->isStaticAlloca() ? nullptr
                                  : "has alloca or a variable-length array";
  if (Call && Call->canReturnTwice())
    return "calls setjmp";
  if (Call && Call->isMustTailCall())
    return "has a musttail call";
  if (I.isTerminator() &&
      (!isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(I) ||
       I.getParent()->hasAddressTaken()))
    return "has a computed goto, an asm goto or an exception handler";
  return nullptr;
}

LoopConverter::Verdict LoopConverter::examineCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  const std::string Caller = nameOf(*Call.getFunction());
  if (Call.isInlineAsm())
    return {Caller + " has inline assembly with a call"};
  if (!Callee)
    return {Caller + " has an indirect call that may wait"};
  if (Callee->getName() == "__cxa_guard_acquire")
    return {Caller +
            " has a static variable whose initialiser is not constant"};
  if (Callee->isDeclaration() || (Callee->isInterposable() &&
                                  P.Native.Defined.contains(Callee->getName())))
    return {Caller + " calls " + nameOf(*Callee) +
            ", which has no IR and may wait"};

  Verdict Inner = examine(*Callee);
  if (!Inner.IsKnown)
    return {nameOf(*Callee) + " is recursive, and may wait"};
  if (InlineResult Viable = isInlineViable(*Callee);
      Inner.Obstacle.empty() && !Viable.isSuccess())
    return {nameOf(*Callee) +
            " may wait, and cannot be inlined: " + Viable.getFailureReason()};
  return Inner;
}

LoopConverter::Verdict LoopConverter::examine(Function &F) {
  if (auto [Found, IsNew] = Verdicts.try_emplace(&F); !IsNew)
    return Found->second;
  Verdict V{"", F.getInstructionCount(), true};
  for (Instruction &I : instructions(F)) {
    if (const char *Obstacle = ownObstacle(I)) {
      V.Obstacle = nameOf(F) + " " + Obstacle;
    } else if (Effects.hasInCallee(I, Meets)) {
      const Verdict Inner = examineCall(cast<CallBase>(I));
      V.Obstacle = Inner.Obstacle;
      V.Size += Inner.Size;
      V.PrivateSize += Inner.PrivateSize;
    } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
      V.PrivateSize +=
          Slot->getAllocationSize(F.getDataLayout())->getKnownMinValue();
    }
    if (V.PrivateSize > MaxPrivateSize && Effects.of(&F) & Meets)
      V.Obstacle = nameOf(F) + " has over " + utostr(MaxPrivateSize) +
                   " bytes of variables, with the callees that may wait";
    if (V.Size > MaxInlinedSize && Effects.of(&F) & Meets)
      V.Obstacle = nameOf(F) + " has over " + utostr(MaxInlinedSize) +
                   " instructions, with the callees that may wait";
    if (!V.Obstacle.empty())
      break;
  }
  return Verdicts[&F] = V;
}

std::string LoopConverter::findObstacle(const Kernel &K) {
  return K.Source->isDeclaration() ? "it is in assembly"
                                   : examine(*K.Source).Obstacle;
}
