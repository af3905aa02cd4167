// SPDX-License-Identifier: MIT
// Adds a join wherever a volatile or atomic access could show that a warp's
// lanes run one after another: between two accesses that may conflict.
#include "lockstep.h"

using namespace accel;

namespace {
enum Kind {
  PlainRead,
  PlainWrite,
  SharedRead,
  SharedWrite,
  Update,     // a read-modify-write whose result is unused
  UsedUpdate, // any other
  LoopUpdate, // either, in an earlier iteration
  KindCount
};

/// A bit for each object that an address may be in. Objects may share a bit.
using Objects = uint64_t;
constexpr Objects AnyObject = ~Objects(0), AnyBuffer = UINT32_MAX;
using Accesses = std::array<Objects, KindCount>;

void add(Accesses &To, const Accesses &More) {
  for (unsigned K = 0; K < KindCount; ++K)
    To[K] |= More[K];
}

bool overlap(const Accesses &A, const Accesses &B) {
  return any_of(seq<unsigned>(KindCount),
                [&](unsigned K) { return A[K] & B[K]; });
}

/// What some code accesses, and the earlier accesses that it could tell from
/// later ones.
struct Summary {
  Accesses Made = {}, Conflicts = {};

  void add(const Summary &More) {
    ::add(Made, More.Made);
    ::add(Conflicts, More.Conflicts);
  }
  void add(Kind K, Objects Target, std::initializer_list<Kind> Earlier);
};

class JoinPlacer {
public:
  JoinPlacer(Function &F, const CallEffects &Effects,
             function_ref<bool(const Value *)> IsBuffer)
      : Effects(Effects), IsBuffer(IsBuffer), DT(F), LI(DT),
        Order(orderBlocks(F, LI)) {}
  bool run();

private:
  Objects objectsAt(const Value *Address);
  void addAccess(Summary &S, const Value *Address, bool Writes, bool IsShared);
  void addCall(Summary &S, const CallBase &Call);
  Summary summarise(const Instruction &I);
  Accesses pendingAtStart(size_t Index);
  void joinBefore(Instruction *I);

  const CallEffects &Effects;
  function_ref<bool(const Value *)> IsBuffer;
  DominatorTree DT;
  LoopInfo LI;
  std::vector<BasicBlock *> Order;
  DenseMap<const Value *, unsigned> Numbers;
  DenseMap<const BasicBlock *, size_t> Indices;
  std::vector<Summary> OfBlock;
  DenseMap<const Loop *, Summary> OfLoop;
  /// The accesses since the last join that every path to a block's end passes.
  std::vector<Accesses> Pending;
  bool Changed = false;
};
} // namespace

void Summary::add(Kind K, Objects Target, std::initializer_list<Kind> Earlier) {
  Made[K] |= Target;
  for (Kind Other : Earlier) {
    // The host may pass one buffer twice. Only code that uses volatile or
    // atomic loads and stores on both sides is taken to rely on that.
    const bool IsDeliberate =
        std::min(K, Other) == SharedRead || std::min(K, Other) == SharedWrite;
    Conflicts[Other] |=
        IsDeliberate && Target & AnyBuffer ? Target | AnyBuffer : Target;
  }
}

Objects JoinPlacer::objectsAt(const Value *Address) {
  SmallVector<const Value *> Bases;
  getUnderlyingObjects(Address, Bases, nullptr, /*MaxLookup=*/32);
  Objects Found = 0;
  for (const Value *Base : Bases) {
    // A small struct of pointers arrives as integers.
    if (const auto *Cast = dyn_cast<IntToPtrInst>(Base))
      Base = Cast->getOperand(0);
    const auto *Variable = dyn_cast<GlobalVariable>(Base);
    const auto *Call = dyn_cast<IntrinsicInst>(Base);
    const auto *A = dyn_cast<Argument>(Base);
    const bool IsDynamic =
        Call && Call->getIntrinsicID() == Intrinsic::thread_pointer;
    if (isa<AllocaInst>(Base) || (Variable && Variable->isConstant()) ||
        (A && A->hasNoAliasAttr() && A->onlyReadsMemory()))
      continue;
    if (!Variable && !IsDynamic && !(IsBuffer && IsBuffer(Base)))
      return AnyObject;
    const unsigned Number =
        Numbers.try_emplace(IsDynamic ? nullptr : Base, Numbers.size())
            .first->second;
    Found |= Objects(1) << (Number % 32 + (Variable || IsDynamic ? 32 : 0));
  }
  return Found;
}

void JoinPlacer::addAccess(Summary &S, const Value *Address, bool Writes,
                           bool IsShared) {
  const Objects Target = Address ? objectsAt(Address) : AnyObject;
  const Kind K = IsShared ? (Writes ? SharedWrite : SharedRead)
                          : (Writes ? PlainWrite : PlainRead);
  S.add(K, Target, {SharedWrite, Update, UsedUpdate, LoopUpdate});
  if (Writes)
    S.add(K, Target, {SharedRead});
  if (IsShared)
    S.add(K, Target, {PlainWrite});
  if (IsShared && Writes)
    S.add(K, Target, {PlainRead});
}

void JoinPlacer::addCall(Summary &S, const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (const auto *Memory = dyn_cast<MemIntrinsic>(&Call)) {
    addAccess(S, Memory->getDest(), true, Memory->isVolatile());
    if (const auto *Copy = dyn_cast<MemTransferInst>(Memory))
      addAccess(S, Copy->getSource(), false, Copy->isVolatile());
  } else if (isSharedAccess(Call)) {
    addAccess(S, nullptr, true, true);
  } else if (Effects.of(Call) & Shares) {
    // The callee has a join of its own before its first access.
    S.Made.fill(AnyObject);
  } else if (isa<IntrinsicInst>(Call) || Call.isInlineAsm() || waitOf(Call) ||
             Call.doesNotAccessMemory()) {
    return;
  } else if (Call.onlyAccessesArgMemory() ||
             (Callee && Callee->isDeclaration())) {
    for (const Value *A : Call.args())
      if (A->getType()->isPointerTy())
        for (bool Writes : {false, !Call.onlyReadsMemory()})
          addAccess(S, A, Writes, false);
  } else {
    for (bool Writes : {false, !Call.onlyReadsMemory()})
      addAccess(S, nullptr, Writes, false);
  }
}

// The order of updates in different iterations is left open. Otherwise a loop
// that retries a compare-and-swap would fail in all lanes but one, each time.
Summary JoinPlacer::summarise(const Instruction &I) {
  Summary S;
  if (const Value *Address = getLoadStorePointerOperand(&I)) {
    addAccess(S, Address, isa<StoreInst>(I), isSharedAccess(I));
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    const Objects Target = objectsAt(I.getOperand(0));
    const Kind K = I.use_empty() ? Update : UsedUpdate;
    S.add(K, Target, {PlainWrite, SharedWrite, UsedUpdate});
    if (K == UsedUpdate)
      S.add(K, Target, {Update});
    if (isa<AtomicRMWInst>(I))
      S.add(K, Target, {PlainRead, SharedRead});
  } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
    addCall(S, *Call);
  }
  return S;
}

void JoinPlacer::joinBefore(Instruction *I) {
  IRBuilder<> B(I);
  createWait(B, JoinFunction);
  Changed = true;
}

// Lanes that skip some code, or leave a loop early, must still come after the
// accesses in it. So a join in that code does not count beyond it.
Accesses JoinPlacer::pendingAtStart(size_t Index) {
  BasicBlock *BB = Order[Index];
  Accesses Before = {};
  if (!Index) {
    Before.fill(IsBuffer ? 0 : AnyObject);
    return Before;
  }
  BasicBlock *Dominator = DT[BB]->getIDom()->getBlock();
  Before = Pending[Indices[Dominator]];
  for (const Loop *L = LI.getLoopFor(Dominator); L && !L->contains(BB);
       L = L->getParentLoop())
    add(Before, OfLoop[L].Made);

  const Loop *L = LI.isLoopHeader(BB) ? LI.getLoopFor(BB) : nullptr;
  if (L ? !L->getLoopPreheader() : !BB->getUniquePredecessor())
    for (size_t I = Indices[Dominator] + 1; I < Index; ++I)
      add(Before, OfBlock[I].Made);
  if (!L)
    return Before;

  if (L->getLoopPreheader() && overlap(Before, OfLoop[L].Conflicts)) {
    joinBefore(L->getLoopPreheader()->getTerminator());
    Before = {};
  }
  Accesses Carried = OfLoop[L].Made;
  Carried[LoopUpdate] |=
      std::exchange(Carried[Update], 0) | std::exchange(Carried[UsedUpdate], 0);
  add(Before, Carried);
  return Before;
}

static bool gathersWarp(const Instruction &I) {
  std::optional<wait_kind> Wait = waitOf(I);
  if (!Wait || *Wait == WAIT_POLL || *Wait == WAIT_YIELD)
    return false;
  return *Wait < WAIT_WARP_BARRIER || *Wait > WAIT_SHUFFLE ||
         PatternMatch::match(I.getOperand(0), PatternMatch::m_AllOnes());
}

bool JoinPlacer::run() {
  for (BasicBlock *BB : Order) {
    Indices[BB] = OfBlock.size();
    Summary &S = OfBlock.emplace_back();
    for (const Instruction &I : *BB)
      S.add(summarise(I));
    for (const Loop *L = LI.getLoopFor(BB); L; L = L->getParentLoop())
      OfLoop[L].add(S);
  }
  for (size_t Index = 0; Index < Order.size(); ++Index) {
    Accesses Before = pendingAtStart(Index);
    for (Instruction &I : *Order[Index]) {
      const Summary S = summarise(I);
      const bool Conflicts = overlap(Before, S.Conflicts);
      if (Conflicts)
        joinBefore(&I);
      if (Conflicts || gathersWarp(I))
        Before = {};
      add(Before, S.Made);
    }
    Pending.push_back(Before);
  }
  return Changed;
}

bool accel::addJoins(Function &F, const CallEffects &Effects,
                     function_ref<bool(const Value *)> IsBuffer) {
  return JoinPlacer(F, Effects, IsBuffer).run();
}
