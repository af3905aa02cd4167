// SPDX-License-Identifier: MIT
// Divides a kernel into regions. No block is in two, so where paths from
// different regions come together, a new one starts with a join.
#include "../lockstep.h"
#include "block.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace accel;

constexpr size_t MaxCopiedFaultSize = 32;

/// A new entry block holds the variables, and is in no region.
static void addPrologue(Function &F) {
  BasicBlock &Old = F.getEntryBlock();
  auto *Prologue = BasicBlock::Create(F.getContext(), "prologue", &F, &Old);
  Instruction *Jump = BranchInst::Create(&Old, Prologue);
  for (Instruction &I : make_early_inc_range(Old))
    if (isa<AllocaInst>(I))
      I.moveBefore(Jump);
}

/// A thread that only has to return does not wait for the others.
static BasicBlock *mergeReturns(Function &F, const WaitMap &Waits) {
  auto *Return = BasicBlock::Create(F.getContext(), "return", &F);
  for (BasicBlock &BB : make_early_inc_range(F)) {
    if (!isa_and_nonnull<ReturnInst>(BB.getTerminator()))
      continue;
    ReplaceInstWithInst(BB.getTerminator(), BranchInst::Create(Return));
    if (Waits.empty() || Waits.contains(&BB) || !BB.hasNPredecessorsOrMore(2) ||
        any_of(BB, [](const Instruction &I) {
          return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
        }))
      continue;
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 8>(pred_begin(&BB), pred_end(&BB)))
      From->getTerminator()->replaceSuccessorWith(&BB, Return);
    BB.eraseFromParent();
  }
  ReturnInst::Create(F.getContext(), Return);
  return Return;
}

/// Nor does one that has failed an assertion.
static void copyFaults(Function &F, const WaitMap &Waits) {
  SmallVector<BasicBlock *> Faults;
  for (BasicBlock &BB : F)
    if (isa<UnreachableInst>(BB.getTerminator()) && !Waits.contains(&BB) &&
        BB.size() <= MaxCopiedFaultSize)
      Faults.push_back(&BB);
  for (BasicBlock *BB : Faults) {
    SmallSetVector<BasicBlock *, 8> Sources(pred_begin(BB), pred_end(BB));
    for (BasicBlock *From : drop_begin(Sources)) {
      BasicBlock *Edge = SplitBlockPredecessors(BB, From, ".fault");
      ValueToValueMapTy Map;
      BasicBlock *Copy = CloneBasicBlock(BB, Map, "", &F);
      for (PHINode &Phi : BB->phis()) {
        auto *Unwanted = cast<PHINode>(Map[&Phi]);
        Map[&Phi] = Phi.getIncomingValueForBlock(Edge);
        Unwanted->eraseFromParent();
      }
      remapInstructionsInBlocks(Copy, Map);
      BB->removePredecessor(Edge, /*KeepOneInputPHIs=*/true);
      Edge->getTerminator()->setSuccessor(0, Copy);
    }
  }
}

static void analyse(Function &F, RegionGraph &G) {
  G.DT.recalculate(F);
  G.LI.releaseMemory();
  G.LI.analyze(G.DT);
}

/// The loops that have a wait in them, and so run a region at a time.
static SmallSetVector<Loop *, 8> findCutLoops(Function &F, const WaitMap &Waits,
                                              const LoopInfo &LI) {
  SmallSetVector<Loop *, 8> Loops;
  for (const BasicBlock &BB : F)
    if (Waits.contains(&BB))
      for (Loop *L = LI.getLoopFor(&BB); L && Loops.insert(L);)
        L = L->getParentLoop();
  return Loops;
}

static void assignBlocks(Function &F, const WaitMap &Waits, BasicBlock *Return,
                         RegionGraph &G) {
  const auto CutLoops = findCutLoops(F, Waits, G.LI);
  const auto Start = [&](Wait After) {
    Region &R = G.Regions.emplace_back();
    R.Number = G.Regions.size() - 1;
    R.After = After;
    return &R;
  };
  G.Regions.clear();
  G.Owners.clear();
  const std::vector<BasicBlock *> Order = orderBlocks(F, G.LI);
  for (BasicBlock *BB : drop_begin(Order)) {
    if (BB == Return)
      continue;
    SmallPtrSet<Region *, 2> Sources;
    for (const BasicBlock *From : predecessors(BB))
      if (Region *R = G.Owners.lookup(From))
        Sources.insert(R);
    const bool IsHead =
        Sources.size() != 1 || Waits.contains(BB) ||
        (G.LI.isLoopHeader(BB) && CutLoops.contains(G.LI.getLoopFor(BB)));
    Region *R = IsHead ? Start(Waits.lookup(BB)) : *Sources.begin();
    R->Blocks.push_back(BB);
    G.Owners[BB] = R;
  }
  Region *Last = Start({WAIT_RETURN});
  Last->Blocks.push_back(Return);
  G.Owners[Return] = Last;
}

/// Lanes that leave an inner loop early must not start the outer loop's next
/// iteration, since they would then seem to be behind the others.
static bool joinAtLatches(Function &F, WaitMap &Waits, RegionGraph &G) {
  bool Changed = false;
  for (Loop *L : findCutLoops(F, Waits, G.LI)) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    L->setLoopID(nullptr);
    if (Latches.size() == 1 &&
        G.LI.getLoopFor(G.Owners[Latches[0]]->head()) == L)
      continue;
    Waits[SplitBlockPredecessors(L->getHeader(), Latches, ".join")] = {};
    Changed = true;
  }
  return Changed;
}

static void addExits(Region &R, RegionGraph &G) {
  MapVector<Region *, SmallSetVector<BasicBlock *, 2>> Edges;
  for (BasicBlock *BB : R.Blocks)
    for (BasicBlock *To : successors(BB))
      if (Region *Target = G.Owners[To]; To == Target->head())
        Edges[Target].insert(BB);
  for (auto &[Target, Sources] : Edges) {
    BasicBlock *From =
        SplitBlockPredecessors(Target->head(), Sources.getArrayRef(), ".exit");
    From->getTerminator()->setDebugLoc(DebugLoc());
    R.Blocks.push_back(From);
    G.Owners[From] = &R;
    R.Exits.push_back({From, Target});
    Target->Predecessors.push_back(&R);
  }
}

void accel::findRegions(BlockFunction &BF, WaitMap Waits, RegionGraph &G) {
  Function &F = BF.F;
  addPrologue(F);
  BasicBlock *Return = mergeReturns(F, Waits);
  if (!Waits.empty())
    copyFaults(F, Waits);
  do {
    analyse(F, G);
    assignBlocks(F, Waits, Return, G);
  } while (joinAtLatches(F, Waits, G));
  for (Region &R : G.Regions)
    addExits(R, G);
  analyse(F, G);
}
