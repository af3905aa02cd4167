// SPDX-License-Identifier: MIT
// Makes a loop that may be waiting for another thread let the others run, every
// so many iterations. Its lanes then part from the rest of their warp, so a
// loop that seems to be getting somewhere by itself waits much longer first.
#include "backend.h"
#include "lockstep.h"

using namespace accel;
using namespace llvm::PatternMatch;

constexpr unsigned SpinningTrips = 16, WorkingTrips = 4096;

using ValueSet = SmallPtrSet<const Value *, 16>;

static bool decidesBranch(const Value *V) {
  return isa<Instruction>(V) && cast<Instruction>(V)->isTerminator();
}

static SmallVector<const Value *, 2> objectsOf(const Instruction &I) {
  SmallVector<const Value *, 2> Objects;
  for (const Value *Operand : I.operands())
    if (Operand->getType()->isPointerTy() && !isa<Function>(Operand))
      Objects.push_back(getUnderlyingObject(Operand));
  return Objects;
}

/// All in the loop that depends on the sources: by data, by control, or through
/// an object in memory.
static ValueSet findDependents(const Loop &L,
                               ArrayRef<const Instruction *> Sources) {
  DenseMap<const Value *, SmallVector<const Value *>> Readers;
  SmallVector<const Value *> Choices, Pending(Sources);
  for (const BasicBlock *BB : L.blocks()) {
    for (const Instruction &I : *BB) {
      if (I.mayReadFromMemory())
        for (const Value *Object : objectsOf(I))
          Readers[Object].push_back(&I);
      if (isa<PHINode>(I) ? BB != L.getHeader() : isa<StoreInst>(I))
        Choices.push_back(&I);
    }
  }

  ValueSet Found;
  while (!Pending.empty()) {
    const auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
    if (!I || !L.contains(I) || !Found.insert(I).second)
      continue;
    append_range(Pending, I->users());
    if (isa<StoreInst, CallBase>(I) && I->mayWriteToMemory())
      for (const Value *Object : objectsOf(*I))
        append_range(Pending, std::exchange(Readers[Object], {}));
    // Any choice between paths may now depend on the sources.
    if (decidesBranch(I) && !L.isLoopExiting(I->getParent()))
      append_range(Pending, std::exchange(Choices, {}));
  }
  return Found;
}

/// The branches out of the loop that depend on some values, by their data or
/// because only a branch that depends on the values leads to them.
static SmallVector<const Instruction *>
dependentExits(const Loop &L, const ValueSet &Values, const DominatorTree &DT) {
  const bool HasBranch = any_of(Values, decidesBranch);
  SmallVector<BasicBlock *> Exiting;
  SmallVector<const Instruction *> Exits;
  L.getExitingBlocks(Exiting);
  for (const BasicBlock *BB : Exiting)
    if (Values.contains(BB->getTerminator()) ||
        (HasBranch && !DT.dominates(BB, L.getLoopLatch())))
      Exits.push_back(BB->getTerminator());
  return Exits;
}

/// Whether each iteration is a failed compare-and-swap, whose result the next
/// one expects. Such a loop waits for no thread.
static bool onlyRetries(const Loop &L) {
  const auto *Latch = dyn_cast<BranchInst>(L.getLoopLatch()->getTerminator());
  Value *Result, *Expected;
  if (!Latch || !Latch->isConditional() || L.contains(Latch->getSuccessor(0)) ||
      !match(Latch->getCondition(), m_ExtractValue<1>(m_Value(Result))) ||
      !isa<AtomicCmpXchgInst>(Result))
    return false;
  match(cast<AtomicCmpXchgInst>(Result)->getCompareOperand(),
        m_CombineOr(m_BitCast(m_Value(Expected)), m_Value(Expected)));
  const auto *Phi = dyn_cast<PHINode>(Expected);
  const auto Seen = m_ExtractValue<0>(m_Specific(Result));
  return Phi && Phi->getParent() == L.getHeader() &&
         match(Phi->getIncomingValueForBlock(L.getLoopLatch()),
               m_CombineOr(m_BitCast(Seen), Seen));
}

static bool looksAtOnePlace(const Instruction &I, const Loop &L) {
  const auto *Exchange = dyn_cast<AtomicRMWInst>(&I);
  if (isa<AtomicCmpXchgInst>(I) ||
      (Exchange && Exchange->getOperation() == AtomicRMWInst::Xchg))
    return true;
  return all_of(I.operands(), [&](const Value *V) {
    return !V->getType()->isPointerTy() || L.isLoopInvariant(V);
  });
}

/// After how many iterations the loop lets others run, or zero for never.
static unsigned tripsBetweenPolls(const Loop &L, const CallEffects &Effects,
                                  const DominatorTree &DT) {
  SmallVector<const Instruction *> Observers, PlainLoads;
  bool HasFence = false, Stores = false;
  for (const BasicBlock *BB : L.blocks()) {
    for (const Instruction &I : *BB) {
      std::optional<wait_kind> Wait = waitOf(I);
      if (Wait && *Wait >= WAIT_POLL && DT.dominates(BB, L.getLoopLatch()))
        return 0;
      HasFence |= isa<FenceInst>(I) ||
                  (Effects.of(I) & (Fences | Waits) && Wait != WAIT_JOIN);
      Stores |= isa<StoreInst>(I) && isSharedAccess(I) &&
                DT.dominates(BB, L.getLoopLatch());
      if (Effects.of(I) & Shares && !isa<StoreInst>(I))
        Observers.push_back(&I);
      else if (isa<LoadInst>(I) && !isPrivate(I.getOperand(0)) &&
               looksAtOnePlace(I, L))
        PlainLoads.push_back(&I);
    }
  }
  // A fence or a warp operation makes even a plain load read memory again.
  const bool IsShared = !Observers.empty();
  if (HasFence)
    append_range(Observers, PlainLoads);
  if (Observers.empty() || onlyRetries(L))
    return 0;
  const ValueSet Observed = findDependents(L, Observers);
  const auto Exits = dependentExits(L, Observed, DT);
  if (Exits.empty())
    return 0;

  SmallVector<const Instruction *> Counters;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (!Observed.contains(&Phi))
      Counters.push_back(&Phi);
  const ValueSet Counted = findDependents(L, Counters);
  const bool Spins = !Stores && none_of(Exits, [&](auto *Exit) {
    return Counted.contains(Exit);
  }) && all_of(Observers, [&](auto *I) { return looksAtOnePlace(*I, L); });
  return Spins ? SpinningTrips : IsShared ? WorkingTrips : 0;
}

/// Puts the loop inside another, so that it stays free of the wait.
static void addPoll(BasicBlock *Preheader, BasicBlock *Header,
                    BasicBlock *Latch, unsigned Trips) {
  BasicBlock *Outer = SplitBlock(Preheader, Preheader->getTerminator());
  BasicBlock *Count = SplitBlockPredecessors(Header, Latch, ".count");
  BasicBlock *Poll = BasicBlock::Create(Header->getContext(), "poll",
                                        Header->getParent(), Header);
  IRBuilder<> B(Outer->getTerminator());
  for (PHINode &Phi : Header->phis()) {
    PHINode *Resumed = B.CreatePHI(Phi.getType(), 2);
    Resumed->addIncoming(Phi.getIncomingValueForBlock(Outer), Preheader);
    Resumed->addIncoming(Phi.getIncomingValueForBlock(Count), Poll);
    Phi.setIncomingValueForBlock(Outer, Resumed);
  }

  B.SetInsertPoint(Header, Header->begin());
  PHINode *Left = B.CreatePHI(B.getInt64Ty(), 2, "trips");
  Count->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Count);
  B.SetCurrentDebugLocation(Latch->getTerminator()->getDebugLoc());
  Value *Fewer = B.CreateSub(Left, B.getInt64(1));
  B.CreateCondBr(B.CreateIsNotNull(Fewer), Header, Poll);
  Left->addIncoming(B.getInt64(Trips), Outer);
  Left->addIncoming(Fewer, Count);

  B.SetInsertPoint(Poll);
  createWait(B, PollFunction);
  B.CreateBr(Outer);
}

/// tripsBetweenPolls() of each loop, by its header.
static DenseMap<const Value *, unsigned> findTrips(Function &F,
                                                   const CallEffects &Effects) {
  const DominatorTree DT(F);
  const LoopInfo LI(DT);
  DenseMap<const Value *, unsigned> Trips;
  for (const Loop *L : LI.getLoopsInPreorder())
    if (L->getLoopPreheader() && L->getLoopLatch())
      Trips[L->getHeader()] = tripsBetweenPolls(*L, Effects, DT);
  return Trips;
}

bool accel::addPolls(Function &F, const CallEffects &Effects) {
  const LoopInfo LI{DominatorTree(F)};
  if (LI.empty())
    return false;

  // A debugger needs the variables in memory, and the analysis in registers.
  ValueToValueMapTy Map;
  Function *Copy = F.hasOptNone() ? CloneFunction(&F, Map) : nullptr;
  if (Copy)
    runPasses(*Copy, "sroa<preserve-cfg>");
  const auto Trips = findTrips(Copy ? *Copy : F, Effects);

  SmallVector<std::tuple<BasicBlock *, BasicBlock *, BasicBlock *, unsigned>>
      Polling;
  for (const Loop *L : LI.getLoopsInPreorder()) {
    BasicBlock *Header = L->getHeader();
    if (unsigned Count = Trips.lookup(Copy ? &*Map[Header] : Header))
      Polling.emplace_back(L->getLoopPreheader(), Header, L->getLoopLatch(),
                           Count);
  }
  if (Copy)
    Copy->eraseFromParent();
  for (const auto &Loop : Polling)
    std::apply(addPoll, Loop);
  return !Polling.empty();
}
