// SPDX-License-Identifier: MIT
// Which values and exits may differ among threads that run together. LLVM's
// analysis for GPUs finds the values. Threads whose uniform values turn out to
// differ, as after a barrier in a conditional, are never run together.
#include "../indices.h"
#include "block.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace accel;

bool accel::isConstantRegister(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const auto *Assembly =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  StringRef Text = Assembly ? StringRef(Assembly->getAsmString()) : "";
  unsigned Number;
  return Text.consume_front("csrr $0, ") && !Text.getAsInteger(0, Number) &&
         Number - RVACCEL_CSR_FIRST < RVACCEL_CSR_COUNT;
}

namespace {
class BlockModel : public TargetTransformInfoImplCRTPBase<BlockModel> {
public:
  explicit BlockModel(const BlockFunction &BF)
      : TargetTransformInfoImplCRTPBase(BF.F.getDataLayout()), BF(&BF) {}

  bool hasBranchDivergence(const Function *) const { return true; }

  bool isSourceOfDivergence(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    if (!I || BF->isConstantLoad(*I) || isConstantRegister(*I))
      return false;
    if (asksForPlace(*I))
      return asksForThread(*I);
    return I->mayReadOrWriteMemory() ||
           (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
  }

private:
  const BlockFunction *BF;
};
} // namespace

/// Labels each block with the exit that it leads to, or else with the block
/// that decides among exits. A region diverges if any of those does.
static bool diverges(const Region &R, const RegionGraph &G,
                     UniformityInfo &Info) {
  if (R.Exits.size() < 2)
    return false;
  DenseMap<const BasicBlock *, const BasicBlock *> Labels;
  for (const Exit &E : R.Exits)
    Labels[E.From] = E.From;
  for (const BasicBlock *BB : reverse(R.Blocks)) {
    if (Labels.contains(BB))
      continue;
    const BasicBlock *Label = nullptr;
    for (const BasicBlock *To : successors(BB))
      if (const BasicBlock *Other = Labels.lookup(To))
        Label = !Label || Label == Other ? Other : BB;
    if (Label == BB && Info.hasDivergentTerminator(*BB))
      return true;
    Labels[BB] = Label;
  }

  // That ignored the back edges of loops, which threads leave at different
  // iterations.
  for (const BasicBlock *Header : drop_begin(R.Blocks)) {
    if (!G.LI.isLoopHeader(Header))
      continue;
    SmallVector<BasicBlock *> Targets;
    G.LI.getLoopFor(Header)->getExitBlocks(Targets);
    SmallPtrSet<const BasicBlock *, 4> Reached;
    for (const BasicBlock *To : Targets)
      if (const BasicBlock *Label = Labels.lookup(To))
        Reached.insert(Label);
    if (Reached.size() > 1 &&
        any_of(G.LI.getLoopFor(Header)->blocks(), [&](const BasicBlock *BB) {
          return Info.hasDivergentTerminator(*BB);
        }))
      return true;
  }
  return false;
}

void accel::findVarying(const BlockFunction &BF, RegionGraph &G) {
  if (G.Regions.size() <= 2) {
    for (const Instruction &I : instructions(BF.F))
      G.Varying.insert(&I);
    return;
  }

  // A value that is uniform in a loop may not be once threads have left it.
  // These phis give it a second name for that.
  for (Loop *L : G.LI)
    formLCSSARecursively(*L, G.DT, &G.LI, nullptr);

  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return CycleAnalysis(); });
  Analyses.registerPass([&] {
    return TargetIRAnalysis(
        [&](const Function &) { return TargetTransformInfo(BlockModel(BF)); });
  });
  UniformityInfo Info = UniformityInfoAnalysis().run(BF.F, Analyses);
  for (const Instruction &I : instructions(BF.F))
    if (!I.isTerminator() && Info.isDivergent(&I))
      G.Varying.insert(&I);
  for (Region &R : G.Regions)
    R.Diverges = diverges(R, G, Info);

  for (Region &R : G.Regions) {
    for (BasicBlock *BB : R.Blocks) {
      for (PHINode &Phi : make_early_inc_range(BB->phis())) {
        Value *Same = Phi.hasConstantValue();
        if (!Same || G.Varying.contains(&Phi) != G.Varying.contains(Same))
          continue;
        // Outside its loop, a value cannot be computed again from uniform ones.
        if (G.Varying.contains(&Phi) && G.owner(Same))
          if (const Loop *L =
                  G.LI.getLoopFor(cast<Instruction>(Same)->getParent());
              L && !L->contains(&Phi))
            continue;
        G.Varying.erase(&Phi);
        Phi.replaceAllUsesWith(Same);
        Phi.eraseFromParent();
      }
    }
  }
}
