// SPDX-License-Identifier: MIT
// The order of the steps that turn a kernel into loops.
#include "../backend.h"
#include "../lockstep.h"
#include "block.h"
#include "loops.h"
#include "segments.h"

using namespace accel;

constexpr StringLiteral AfterInlining =
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";
constexpr StringLiteral BeforeSegments =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm<allowspeculation>)";
constexpr StringLiteral AfterSegments =
    "early-cse,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm<allowspeculation>,simple-loop-unswitch<nontrivial>),"
    "jump-threading,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(loop-deletion)";

/// Moves the kernel's code into a kernel_block. If the function may still be
/// needed, a copy takes its place, so that the original keeps its debugging
/// information. Otherwise the kernel is left with no source.
static Function *moveCode(Program &P, Kernel &K, bool KeepsSource) {
  Function *Old = K.Source, *New = BlockFunction::declare(*P.M, K);
  Function *Copy = nullptr;
  if (KeepsSource) {
    ValueToValueMapTy Map;
    Copy = CloneFunction(Old, Map);
    Copy->setComdat(Old->getComdat());
    Copy->takeName(Old);
    Old->replaceAllUsesWith(Copy);
  }
  New->splice(New->end(), Old);
  New->setSubprogram(Old->getSubprogram());
  Old->setSubprogram(nullptr);

  IRBuilder<> B(New->getContext());
  B.SetInsertPoint(New->getEntryBlock().begin());
  B.SetCurrentDebugLocation(DebugLoc());
  for (auto [A, Value] :
       zip(Old->args(), unpackArguments(K, New->getArg(0), B)))
    A.replaceAllUsesWith(Value);
  Old->eraseFromParent();
  K.Source = Copy;
  return New;
}

static bool inlineCalls(Function &F, unsigned Kinds,
                        const CallEffects &Effects) {
  SmallVector<CallBase *> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Pending.push_back(Call);
  bool Changed = false;
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    if (!Effects.hasInCallee(*Call, Kinds))
      continue;
    InlineFunctionInfo Info;
    if (InlineResult Result = InlineFunction(*Call, Info); !Result.isSuccess())
      failWith(fileOf(F) + ": cannot inline a call in " + F.getName() + ": " +
               Result.getFailureReason() + "; try -fno-block-loops");
    append_range(Pending, Info.InlinedCallSites);
    Changed = true;
  }
  return Changed;
}

/// What the optimiser knows about one thread's accesses does not hold between
/// the threads of a loop.
static void forgetAliasScopes(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (auto *Call = dyn_cast<CallInst>(&I))
      Call->setTailCall(false);
    if (isa<NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
  }
}

/// Returns whether it added any of the waits that the source does not show.
static bool addHiddenWaits(Function &F, const CallEffects &Effects) {
  const BlockFunction BF(F);
  normaliseLoops(F);
  const bool HasJoins = addJoins(
      F, Effects, [&](const Value *V) { return BF.isConstantLoad(*V); });
  return addPolls(F, Effects) || HasJoins;
}

/// A callee that only has volatile or atomic accesses is inlined for the sake
/// of hidden waits. Without them it stays, for faults and profiles to name.
static bool mayKeepCallees(Function &F, const CallEffects &Effects) {
  if (none_of(instructions(F), [&](const Instruction &I) {
        return Effects.hasInCallee(I, Shares) && !(Effects.of(I) & Waits);
      }))
    return false;
  ValueToValueMapTy Map;
  Function *Trial = CloneFunction(&F, Map);
  inlineCalls(*Trial, Meets, Effects);
  runPasses(*Trial, AfterInlining);
  const bool HasHiddenWaits = addHiddenWaits(*Trial, Effects);
  Trial->eraseFromParent();
  return !HasHiddenWaits;
}

/// Returns whether the kernel has hidden waits.
static bool convertKernel(Kernel &K, const CallEffects &Effects) {
  BlockFunction BF(*K.Grid.Code);
  Function &F = BF.F;
  const bool MayMeet = Effects.of(&F) & Meets;
  const bool KeepsCallees = mayKeepCallees(F, Effects);
  if (inlineCalls(F, KeepsCallees ? Waits : Meets, Effects) ||
      any_of(K.Pieces,
             [](const Piece &P) { return P.IsAddress || P.Offset; }) ||
      (F.hasOptNone() && MayMeet))
    runPasses(F, AfterInlining);

  removeUnreachableBlocks(F);
  if (KeepsCallees)
    normaliseLoops(F);
  const bool HasHiddenWaits =
      MayMeet && !KeepsCallees && addHiddenWaits(F, Effects);
  removeMarks(F);
  forgetAliasScopes(F);

  RegionGraph G;
  findRegions(BF, lowerWaits(BF), G);
  separatePrivateMemory(BF, G);
  findVarying(BF, G);
  createThreadLoops(BF, G, assignSlots(BF, G), Effects);
  K.Grid.Layout = BF.Layout;
  return HasHiddenWaits;
}

void LoopConverter::convert(ArrayRef<Kernel *> Kernels) {
  SmallPtrSet<Constant *, 8> Sources;
  for (Kernel *K : Kernels)
    Sources.insert(K->Source);
  removeFromUsedLists(*P.M, [&](Constant *C) { return Sources.contains(C); });
  for (Kernel *K : Kernels) {
    Function &F = *K->Source;
    F.removeDeadConstantUsers();
    K->Grid.Code = moveCode(
        P, *K, !F.use_empty() || P.isExported(F) || Effects.of(&F) & Shares);
  }

  const CallEffects Moved(P);
  SmallPtrSet<Kernel *, 8> Plain;
  for (Kernel *K : Kernels)
    if (convertKernel(*K, Moved) && K->Source)
      Plain.insert(K);
    else
      K->Group = K->Grid;

  // The one thread of a group has no use for hidden waits, so it runs the copy.
  for (Kernel *K : Kernels) {
    Function *Copy = K->Source;
    if (Copy && (!Copy->use_empty() || P.isExported(*Copy)))
      continue;
    if (Copy && Plain.contains(K)) {
      Copy->setComdat(nullptr);
      Copy->setLinkage(GlobalValue::InternalLinkage);
      Copy->setName(K->Symbol + ".group");
    } else if (Copy) {
      std::exchange(K->Source, nullptr)->eraseFromParent();
    }
    K->Grid.Code->setName(K->Symbol);
  }
}

void accel::tidyLoops(Program &P) {
  for (const Kernel &K : P.Kernels) {
    if (!K.Grid.Layout)
      continue;
    Function &F = *K.Grid.Code;
    if (!F.hasOptNone())
      runPasses(F, BeforeSegments);
    cutSegments(F);
    runPasses(F, F.hasOptNone() ? "dce" : AfterSegments);
  }
}
