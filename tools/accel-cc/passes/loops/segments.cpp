// SPDX-License-Identifier: MIT
// Cuts a run of threads into segments, within which guards such as `t < n` go
// one way and 32-bit indices do not wrap. LLVM then deletes the loop of a
// segment that has no work, and the cores' translator, which now sees fixed
// strides, checks each access once a segment.
#include "segments.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace accel;
using namespace llvm::PatternMatch;

constexpr StringLiteral EndFunction = "__accel_segment_end";

/// A guard of only part of the work pays if LLVM will copy the loop for it.
constexpr unsigned MaxPartialGuards = 2, MaxCopiedSize = 48;

Value *accel::createSegmentEnd(IRBuilder<> &B, Value *First, Value *RunEnd) {
  CallInst *Call = B.CreateCall(
      B.GetInsertBlock()->getModule()->getOrInsertFunction(
          EndFunction, B.getInt64Ty(), B.getInt64Ty(), B.getInt64Ty()),
      {First, RunEnd});
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Call->addRangeRetAttr(
      ConstantRange(APInt(64, 1), APInt(64, RVACCEL_MAX_CORE_STACKS + 1)));
  return Call;
}

namespace {
/// A value that changes by a constant from one thread to the next.
struct Linear {
  const SCEV *Start;
  APInt Stride;
};

class SegmentCutter : public SCEVRewriteVisitor<SegmentCutter> {
public:
  SegmentCutter(Loop &L, ScalarEvolution &SE, const DominatorTree &DT,
                Value *First)
      : SCEVRewriteVisitor(SE), L(L), DT(DT), First(First),
        Expander(SE, SE.getDataLayout(), "segment"),
        B(L.getLoopPreheader()->getTerminator()) {
    Expander.disableCanonicalMode();
  }
  /// Returns the end of the segment.
  Value *run(LoopInfo &LI, Value *RunEnd);

  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *E) {
    return widen(E, true);
  }
  const SCEV *visitZeroExtendExpr(const SCEVZeroExtendExpr *E) {
    return widen(E, false);
  }

private:
  std::optional<Linear> asLinear(const SCEV *S);
  Value *expand(const SCEV *S);
  void limit(Value *Room, const APInt &Stride);
  Value *rising(Value *V, const APInt &Stride, bool IsSigned);
  const SCEV *widen(const SCEVCastExpr *E, bool IsSigned);
  void widenAddress(Use &Address);
  bool findComparisons(Value *Condition, SmallVectorImpl<ICmpInst *> &Found);
  void settle(ICmpInst &Compare);
  bool guardsAllWork(const BasicBlock &BB) const;
  bool settleBranch(BranchInst &Branch);

  Loop &L;
  const DominatorTree &DT;
  Value *First; // the x of the segment's first thread
  SCEVExpander Expander;
  IRBuilder<> B;
  /// Each is a number of threads that may follow the segment's first.
  SmallVector<Value *> Limits;
  /// The indices that must not wrap, and whether each is signed.
  SmallVector<std::pair<Linear, bool>> Narrow;
  SmallDenseSet<std::pair<const SCEV *, unsigned>> Limited;
  unsigned PartialGuards = 0;
};
} // namespace

std::optional<Linear> SegmentCutter::asLinear(const SCEV *S) {
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S);
  if (!Recurrence || Recurrence->getLoop() != &L ||
      !Expander.isSafeToExpandAt(Recurrence->getStart(), &*B.GetInsertPoint()))
    return std::nullopt;
  const auto *Stride =
      dyn_cast<SCEVConstant>(Recurrence->getStepRecurrence(SE));
  if (!Stride || SE.getTypeSizeInBits(S->getType()) > 64)
    return std::nullopt;
  return Linear{Recurrence->getStart(), Stride->getAPInt()};
}

// This computes the value even where a guard skipped it, so an uninitialised
// input must be frozen. Freezing every value would take LLVM quadratic time.
Value *SegmentCutter::expand(const SCEV *S) {
  Value *V = Expander.expandCodeFor(S, S->getType(), B.GetInsertPoint());
  const bool MayBeUndefined = SCEVExprContains(S, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    return Leaf && Leaf->getValue() != First &&
           !isa<LoadInst>(Leaf->getValue());
  });
  return MayBeUndefined ? B.CreateFreeze(V) : V;
}

void SegmentCutter::limit(Value *Room, const APInt &Stride) {
  Limits.push_back(
      B.CreateZExt(B.CreateUDiv(Room, B.getInt(Stride.abs())), B.getInt64Ty()));
}

/// Maps values so that they rise from thread to thread, as unsigned numbers.
Value *SegmentCutter::rising(Value *V, const APInt &Stride, bool IsSigned) {
  APInt Flipped(Stride.getBitWidth(), 0);
  if (IsSigned)
    Flipped.setSignBit();
  return B.CreateXor(V, Stride.isNegative() ? ~Flipped : Flipped);
}

const SCEV *SegmentCutter::widen(const SCEVCastExpr *E, bool IsSigned) {
  const std::optional<Linear> Index = asLinear(visit(E->getOperand()));
  // A narrower one, such as a lane's index, wraps as a matter of course.
  if (!Index || Index->Stride.getBitWidth() < 24)
    return E;
  Narrow.emplace_back(*Index, IsSigned);
  Type *Wide = E->getType();
  return SE.getAddRecExpr(
      IsSigned ? SE.getSignExtendExpr(Index->Start, Wide)
               : SE.getZeroExtendExpr(Index->Start, Wide),
      SE.getSignExtendExpr(SE.getConstant(Index->Stride), Wide), &L,
      SCEV::FlagAnyWrap);
}

void SegmentCutter::widenAddress(Use &Address) {
  Narrow.clear();
  RewriteResults.clear();
  const SCEV *Wide = visit(SE.getSCEV(Address));
  if (!asLinear(Wide))
    return;
  for (const auto &[Index, IsSigned] : Narrow)
    if (Limited
            .insert({SE.getAddRecExpr(Index.Start, SE.getConstant(Index.Stride),
                                      &L, SCEV::FlagAnyWrap),
                     IsSigned})
            .second)
      limit(B.CreateNot(rising(expand(Index.Start), Index.Stride, IsSigned)),
            Index.Stride);
  Address = Expander.expandCodeFor(Wide, Address->getType(),
                                   cast<Instruction>(Address.getUser()));
}

/// Returns whether these are all that varies in the condition. Each is given
/// its linear operand first.
bool SegmentCutter::findComparisons(Value *Condition,
                                    SmallVectorImpl<ICmpInst *> &Found) {
  Value *Left, *Right;
  if (L.isLoopInvariant(Condition))
    return true;
  if (match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return Found.size() < 8 && findComparisons(Left, Found) &&
           findComparisons(Right, Found);
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || !Compare->getOperand(0)->getType()->isIntegerTy())
    return false;
  if (L.isLoopInvariant(Compare->getOperand(0)))
    Compare->swapOperands();
  if (!is_contained(Found, Compare))
    Found.push_back(Compare);
  return L.isLoopInvariant(Compare->getOperand(1)) &&
         Expander.isSafeToExpand(SE.getSCEV(Compare->getOperand(1))) &&
         asLinear(SE.getSCEV(Compare->getOperand(0)));
}

/// Ends the segment before the answer can change, and answers it only once.
void SegmentCutter::settle(ICmpInst &Compare) {
  const Linear Moving = *asLinear(SE.getSCEV(Compare.getOperand(0)));
  Value *Start = expand(Moving.Start);
  Value *Fixed = expand(SE.getSCEV(Compare.getOperand(1)));
  Value *Answer = B.CreateICmp(Compare.getPredicate(), Start, Fixed);
  Start = rising(Start, Moving.Stride, Compare.isSigned());
  Fixed = rising(Fixed, Moving.Stride, Compare.isSigned());

  // The last value that gives the same answer.
  Value *Below = B.CreateSub(Fixed, ConstantInt::get(Fixed->getType(), 1));
  Value *Last, *Greatest = Constant::getAllOnesValue(Fixed->getType());
  const CmpInst::Predicate Test = Compare.getPredicate();
  if (Compare.isEquality())
    Last = B.CreateSelect(B.CreateICmpEQ(Start, Fixed), Start, Below);
  else if ((ICmpInst::isLT(Test) || ICmpInst::isGE(Test)) !=
           Moving.Stride.isNegative())
    Last = B.CreateSelect(B.CreateICmpULT(Start, Fixed), Below, Greatest);
  else
    Last = B.CreateSelect(B.CreateICmpULE(Start, Fixed), Fixed, Greatest);
  limit(B.CreateSub(Last, Start), Moving.Stride);
  SE.forgetValue(&Compare);
  Compare.replaceAllUsesWith(Answer);
}

bool SegmentCutter::guardsAllWork(const BasicBlock &BB) const {
  return any_of(successors(&BB), [&](const BasicBlock *To) {
    return all_of(L.blocks(), [&](const BasicBlock *Other) {
      return DT.dominates({&BB, To}, Other) ||
             none_of(*Other, std::mem_fn(&Instruction::mayHaveSideEffects));
    });
  });
}

/// Returns whether the branch now goes one way for a whole segment.
bool SegmentCutter::settleBranch(BranchInst &Branch) {
  SmallVector<ICmpInst *> Comparisons;
  if (!findComparisons(Branch.getCondition(), Comparisons))
    return false;
  if (!Comparisons.empty() && !guardsAllWork(*Branch.getParent())) {
    size_t Size = 0;
    for (const BasicBlock *BB : L.blocks())
      Size += BB->size();
    if (Size > MaxCopiedSize || !L.isInnermost() ||
        any_of(Comparisons, [](ICmpInst *C) { return C->isEquality(); }) ||
        ++PartialGuards > MaxPartialGuards)
      return false;
  }
  for (ICmpInst *Compare : Comparisons)
    settle(*Compare);
  bool Changed;
  return L.makeLoopInvariant(Branch.getCondition(), Changed);
}

Value *SegmentCutter::run(LoopInfo &LI, Value *RunEnd) {
  // The blocks that all of a segment's threads run if any does.
  SmallPtrSet<const BasicBlock *, 8> Settled;
  LoopBlocksRPO Order(&L);
  Order.perform(&LI);
  for (BasicBlock *BB : Order) {
    if (LI.getLoopFor(BB) != &L ||
        !(DT.dominates(BB, L.getLoopLatch()) ||
          all_of(predecessors(BB),
                 [&](BasicBlock *From) { return Settled.contains(From); })))
      continue;
    // The translator moves checks out of innermost loops only.
    for (Instruction &I : *BB)
      if (isa<LoadInst, StoreInst>(I) && L.isInnermost())
        widenAddress(I.getOperandUse(isa<StoreInst>(I)));
    auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
    if (Branch && BB != L.getLoopLatch() &&
        (Branch->isUnconditional() || settleBranch(*Branch)))
      Settled.insert(BB);
  }
  if (Limits.empty())
    return RunEnd;

  Value *Second = B.CreateNUWAdd(First, B.getInt64(1));
  Value *Others = B.CreateNUWSub(RunEnd, Second);
  for (Value *Limit : Limits)
    Others = B.CreateBinaryIntrinsic(Intrinsic::umin, Others, Limit);
  return B.CreateNUWAdd(Second, Others);
}

/// The thread loop that stops at End, or null if LLVM has changed its form.
static Loop *loopUntil(CallInst &End, LoopInfo &LI, ScalarEvolution &SE) {
  Loop *Found = nullptr;
  for (User *U : End.users()) {
    const BasicBlock *BB = cast<Instruction>(U)->getParent();
    if (BB == End.getParent() && !isa<PHINode>(U))
      return nullptr;
    Loop *L = LI.getLoopFor(BB);
    if (!L || L->contains(&End) || !L->isLoopSimplifyForm() ||
        L->getLatchCmpInst() != U || !match(U->getOperand(1), m_Specific(&End)))
      continue;
    const SCEV *One = SE.getOne(End.getType());
    if (SE.getSCEV(U->getOperand(0)) ==
        SE.getAddRecExpr(SE.getAddExpr(SE.getSCEV(End.getArgOperand(0)), One),
                         One, L, SCEV::FlagAnyWrap))
      Found = L;
  }
  return Found && Found->getLoopPreheader() == End.getParent() ? Found
                                                               : nullptr;
}

void accel::cutSegments(Function &F) {
  SmallVector<CallInst *> Ends;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledOperand()->getName() == EndFunction)
      Ends.push_back(Call);

  const TargetLibraryInfoImpl Library;
  TargetLibraryInfo TLI(Library);
  AssumptionCache Assumptions(F);
  DominatorTree DT(F);
  LoopInfo LI(DT);
  ScalarEvolution SE(F, TLI, Assumptions, DT, LI);
  for (CallInst *Call : Ends) {
    Value *End = Call->getArgOperand(1);
    if (Loop *L = F.hasOptNone() ? nullptr : loopUntil(*Call, LI, SE)) {
      End = SegmentCutter(*L, SE, DT, Call->getArgOperand(0)).run(LI, End);
      SE.forgetLoop(L);
    }
    Call->replaceAllUsesWith(End);
    Call->eraseFromParent();
  }
}
