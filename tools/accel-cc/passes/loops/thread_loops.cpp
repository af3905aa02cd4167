// SPDX-License-Identifier: MIT
// Wraps each region in a loop over the running threads, and connects the loops:
// directly where all the threads stay together, and otherwise by way of the
// runtime's scheduler.
#include "../indices.h"
#include "segments.h"
#include "values.h"

using namespace accel;

constexpr unsigned RegionsPerChain = 4;

namespace {
struct RegionCode {
  BasicBlock *Enter = nullptr;
  SmallVector<SmallVector<UniformResult>, 2> Results; // for each exit
  bool MayHaveOthers = false; // threads may be waiting elsewhere while it runs
  bool IsResumed = false;
  Constant *Site = nullptr;
};

class LoopWriter {
public:
  LoopWriter(BlockFunction &BF, RegionGraph &G, const SlotMap &Slots,
             const CallEffects &Effects)
      : BF(BF), G(G), Slots(Slots), Effects(Effects), Values(BF, G, Slots),
        Code(G.Regions.size()), B(BF.F.getContext()) {}
  void run();

private:
  BasicBlock *newBlock(const Twine &Name) {
    return BasicBlock::Create(B.getContext(), Name, &BF.F);
  }
  Value *stateField(size_t Offset) {
    return createFieldAddress(B, BF.State, Offset);
  }
  CallInst *callRuntime(StringRef Name, Type *Result, ArrayRef<Value *> More);

  void findSplits();
  bool needsLoop(const Region &R) const;
  void numberThreads(const Region &R);
  void writeLoop(const Region &R, BasicBlock *Next, BasicBlock *Leave);
  Constant *siteOf(const Region &To);
  void storeResults(ArrayRef<UniformResult> Results, Value *Array);
  BasicBlock *writeExit(const Region &R, unsigned Index);
  void writeRegion(const Region &R);
  void writeDispatch();

  BlockFunction &BF;
  RegionGraph &G;
  const SlotMap &Slots;
  const CallEffects &Effects;
  ValuePasser Values;
  std::vector<RegionCode> Code;
  BasicBlock *Dispatch = nullptr;
  IRBuilder<> B;
};
} // namespace

CallInst *LoopWriter::callRuntime(StringRef Name, Type *Result,
                                  ArrayRef<Value *> More) {
  SmallVector<Value *> Arguments = {BF.State};
  append_range(Arguments, More);
  const auto Types =
      map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call = B.CreateCall(BF.F.getParent()->getOrInsertFunction(
                                    ("__accel_loops_" + Name).str(),
                                    FunctionType::get(Result, Types, false)),
                                Arguments);
  Call->setDoesNotThrow();
  return Call;
}

// Threads that have returned wait nowhere.
void LoopWriter::findSplits() {
  SmallVector<const Region *> Pending;
  for (const Region &R : G.Regions) {
    const auto Goes = [](const Exit &E) { return !E.To->isReturn(); };
    if ((R.Diverges && count_if(R.Exits, Goes) > 1) ||
        any_of(R.Exits, [](const Exit &E) { return E.To->After.IsMasked; }))
      Pending.push_back(&R);
  }
  while (!Pending.empty())
    for (const Exit &E : Pending.pop_back_val()->Exits)
      if (!std::exchange(Code[E.To->Number].MayHaveOthers, true))
        Pending.push_back(E.To);
}

bool LoopWriter::needsLoop(const Region &R) const {
  return R.Diverges || any_of(R.Blocks, [&](const BasicBlock *BB) {
           return any_of(*BB, [&](const Instruction &I) {
             if (I.hasMetadata(LLVMContext::MD_nosanitize) &&
                 isa<StoreInst>(I) && isa<AllocaInst>(I.getOperand(1)))
               return false;
             return asksForThread(I) || isa<UnreachableInst>(I) ||
                    (I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd()) ||
                    (G.Varying.contains(&I) && !G.isHeadPhi(&I) &&
                     !I.getType()->isVoidTy() && !I.use_empty());
           });
         });
}

static bool mayFault(const Instruction &I, const BlockFunction &BF) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->mayReadOrWriteMemory() && !Call->isAssumeLikeIntrinsic();
  if (isa<CallInst>(I))
    return !asksForPlace(I) && !isConstantRegister(I);
  return I.mayReadOrWriteMemory() && !BF.isConstantLoad(I) &&
         !I.hasMetadata(LLVMContext::MD_nosanitize);
}

/// A fault reports gp as the thread's number.
void LoopWriter::numberThreads(const Region &R) {
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *BB : R.Blocks)
    if (any_of(*BB, [&](const Instruction &I) { return mayFault(I, BF); }))
      Blocks.push_back(BB);
  if (Blocks.empty())
    return;
  B.SetInsertPoint(placeBefore(Blocks, G));
  B.SetCurrentDebugLocation(DebugLoc());
  Value *First =
      BF.loadConstant(B, offsetof(loop_state, first_number), B.getInt64Ty());
  // Since this may not return, LLVM moves no access that may fault above it.
  CallInst *Set = B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getVoidTy(), B.getInt64Ty(), false),
                     "mv gp, $0", "r", /*hasSideEffects=*/true),
      B.CreateAdd(First, createRank(B)));
  Set->setOnlyAccessesInaccessibleMemory();
  Set->setDoesNotThrow();
}

/// Continues the region's Enter. Its exits already lead to Next.
void LoopWriter::writeLoop(const Region &R, BasicBlock *Next,
                           BasicBlock *Leave) {
  BasicBlock *Enter = B.GetInsertBlock();
  BasicBlock *Run = newBlock("run"), *NextRun = newBlock("run.next");
  BasicBlock *Segment = newBlock("segment"), *Thread = newBlock("thread");
  BasicBlock *NextSegment = newBlock("segment.next");
  Value *First =
      B.CreateLoad(B.getPtrTy(), stateField(offsetof(loop_state, runs)));
  Value *End =
      B.CreateLoad(B.getPtrTy(), stateField(offsetof(loop_state, runs_end)));
  // Never false. LLVM looks for facts about a loop in all the code back to
  // where paths last met, which would take quadratic time in a long chain of
  // loops.
  if (R.Number % RegionsPerChain == RegionsPerChain - 1)
    B.CreateCondBr(B.CreateICmpNE(First, End), Run, Leave);
  else
    B.CreateBr(Run);

  B.SetInsertPoint(Run);
  PHINode *Current = B.CreatePHI(B.getPtrTy(), 2, "run");
  const auto Member = [&](size_t Offset, unsigned Low) {
    LoadInst *Load =
        B.CreateLoad(B.getInt16Ty(), createFieldAddress(B, Current, Offset));
    Load->setMetadata(
        LLVMContext::MD_range,
        MDBuilder(B.getContext())
            .createRange(APInt(16, Low),
                         APInt(16, Low + RVACCEL_MAX_CORE_STACKS)));
    return B.CreateZExt(Load, B.getInt64Ty());
  };
  Value *FirstX = Member(offsetof(thread_run, x), 0);
  Value *EndX = Member(offsetof(thread_run, x_end), 1);
  Value *Index[] = {nullptr, Member(offsetof(thread_run, y), 0),
                    Member(offsetof(thread_run, z), 0)};
  Value *RowRank = Member(offsetof(thread_run, row_rank), 0);

  // A callee finds the thread's place where it would on stacks.
  const bool Tells = any_of(R.Blocks, [&](const BasicBlock *BB) {
    return any_of(*BB, [&](const Instruction &I) {
      return !asksForPlace(I) && Effects.of(I) & ReadsPlace;
    });
  });
  const auto Tell = [&](Value *V, size_t Offset) {
    if (Tells)
      B.CreateStore(V, createFieldAddress(B, BF.Thread, Offset));
  };
  Tell(Index[1], offsetof(thread_place, index[1]));
  Tell(Index[2], offsetof(thread_place, index[2]));
  Tell(RowRank, offsetof(thread_place, row_rank));
  B.CreateBr(Segment);

  B.SetInsertPoint(Segment);
  PHINode *SegmentX = B.CreatePHI(B.getInt64Ty(), 2, "x.first");
  Value *SegmentEnd = createSegmentEnd(B, SegmentX, EndX);
  B.CreateBr(Thread);

  B.SetInsertPoint(Thread);
  PHINode *X = B.CreatePHI(B.getInt64Ty(), 2, "x");
  Index[0] = X;
  Tell(X, offsetof(thread_place, index[0]));
  Value *Rank = B.CreateAdd(RowRank, X, "rank", true, true);
  B.CreateBr(R.head());

  B.SetInsertPoint(Next);
  Value *NextX = B.CreateAdd(X, B.getInt64(1), "", true, true);
  B.CreateCondBr(B.CreateICmpULT(NextX, SegmentEnd), Thread, NextSegment);
  X->addIncoming(SegmentX, Segment);
  X->addIncoming(NextX, Next);

  B.SetInsertPoint(NextSegment);
  B.CreateCondBr(B.CreateICmpNE(SegmentEnd, EndX), Segment, NextRun);
  SegmentX->addIncoming(FirstX, Run);
  SegmentX->addIncoming(SegmentEnd, NextSegment);

  B.SetInsertPoint(NextRun);
  Value *Following = createFieldAddress(B, Current, sizeof(thread_run));
  B.CreateCondBr(B.CreateICmpNE(Following, End), Run, Leave);
  Current->addIncoming(First, Enter);
  Current->addIncoming(Following, NextRun);

  for (BasicBlock *BB : R.Blocks)
    for (Instruction &I : make_early_inc_range(*BB))
      if (asksForThread(I))
        answerForThread(cast<CallInst>(I), Index, Rank);
}

Constant *LoopWriter::siteOf(const Region &To) {
  RegionCode &Target = Code[To.Number];
  if (Target.Site)
    return Target.Site;
  wait_site Site = {To.isReturn() ? NO_REGION : To.Number,
                    uint16_t(To.After.Kind), To.After.IsMasked, 0};
  for (const Instruction *I : To.Live)
    if (const Slot *S = Slots.Of.lookup(I); !S->Array)
      Site.live_values |= uint64_t(1) << S->UniformIndex;
  Target.IsResumed = true;
  return Target.Site = createConstant(*BF.F.getParent(), Site, "site");
}

void LoopWriter::storeResults(ArrayRef<UniformResult> Results, Value *Array) {
  for (auto [Index, Variable] : Results)
    B.CreateStore(B.CreateLoad(B.getInt64Ty(), Variable),
                  createFieldAddress(B, Array, Index * sizeof(uint64_t)));
}

/// For when all the running threads have taken one exit.
BasicBlock *LoopWriter::writeExit(const Region &R, unsigned Index) {
  const Region &To = *R.Exits[Index].To;
  const IRBuilder<>::InsertPointGuard Guard(B);
  BasicBlock *BB = newBlock("exit");
  B.SetInsertPoint(BB);
  storeResults(Code[R.Number].Results[Index],
               stateField(offsetof(loop_state, values)));
  if (Code[R.Number].MayHaveOthers || To.After.IsMasked) {
    B.CreateStore(siteOf(To), stateField(offsetof(loop_state, site)));
    B.CreateBr(Dispatch);
    return BB;
  }
  if (!is_contained({WAIT_JOIN, WAIT_WARP_BARRIER, WAIT_BARRIER, WAIT_RETURN},
                    To.After.Kind))
    callRuntime("complete", B.getVoidTy(), B.getInt64(To.After.Kind));
  B.CreateBr(Code[To.Number].Enter);
  return BB;
}

void LoopWriter::writeRegion(const Region &R) {
  RegionCode &Own = Code[R.Number];
  const bool HasLoop = needsLoop(R);
  BasicBlock *Leave = newBlock("leave");
  BasicBlock *Next = HasLoop ? newBlock("thread.next") : Leave;
  // The exits of all threads, combined. They agree if these two do.
  AllocaInst *Any = BF.addVariable(), *All = BF.addVariable();
  const auto Load = [&](Value *From) {
    return B.CreateLoad(B.getInt64Ty(), From);
  };

  for (const auto &[Index, E] : enumerate(R.Exits)) {
    E.From->getTerminator()->setSuccessor(0, Next);
    B.SetInsertPoint(E.From->getTerminator());
    if (!R.Diverges) {
      B.CreateStore(B.getInt64(Index), Any);
      continue;
    }
    B.CreateStore(B.CreateOr(Load(Any), Index), Any);
    B.CreateStore(B.CreateAnd(Load(All), Index), All);
    B.CreateStore(B.getInt16(Index),
                  BF.element(B, offsetof(loop_state, exits), B.getInt16Ty()));
  }

  // Where the threads agree, no result need outlast an iteration.
  Own.Enter->getTerminator()->eraseFromParent();
  R.Diverges ? B.SetInsertPoint(Own.Enter)
             : B.SetInsertPoint(R.head()->getFirstInsertionPt());
  B.SetCurrentDebugLocation(DebugLoc());
  for (const auto &Results : Own.Results)
    for (const UniformResult &Result : Results)
      B.CreateStore(PoisonValue::get(B.getInt64Ty()), Result.Variable);
  B.SetInsertPoint(Own.Enter);
  B.CreateStore(B.getInt64(0), Any);
  B.CreateStore(B.getInt64(PowerOf2Ceil(R.Exits.size()) - 1), All);
  if (HasLoop)
    writeLoop(R, Next, Leave);
  else
    B.CreateBr(R.head());

  B.SetInsertPoint(Leave);
  Instruction *Taken = Load(Any);
  if (HasLoop && G.Regions.size() > 2)
    Values.forgetVariables(R, Taken);
  if (R.Diverges) {
    BasicBlock *Agreed = newBlock("agreed"), *Split = newBlock("split");
    B.CreateCondBr(B.CreateICmpEQ(Taken, Load(All)), Agreed, Split);
    B.SetInsertPoint(Split);
    for (const auto &[Index, E] : enumerate(R.Exits))
      storeResults(Own.Results[Index],
                   callRuntime("split", B.getPtrTy(),
                               {B.getInt64(Index), siteOf(*E.To)}));
    B.CreateBr(Dispatch);
    B.SetInsertPoint(Agreed);
  }
  if (R.Exits.empty()) {
    B.CreateUnreachable();
    return;
  }
  SwitchInst *Choice = B.CreateSwitch(Taken, writeExit(R, 0));
  for (unsigned Index = 1; Index < R.Exits.size(); ++Index)
    Choice->addCase(B.getInt64(Index), writeExit(R, Index));
}

void LoopWriter::writeDispatch() {
  BF.Layout.diverges = !pred_empty(Dispatch);
  if (!BF.Layout.diverges) {
    Dispatch->eraseFromParent();
    return;
  }
  B.SetInsertPoint(Dispatch);
  SwitchInst *Choice = B.CreateSwitch(callRuntime("resume", B.getInt32Ty(), {}),
                                      Code.back().Enter);
  for (const Region &R : drop_end(G.Regions))
    if (Code[R.Number].IsResumed)
      Choice->addCase(B.getInt32(R.Number), Code[R.Number].Enter);
}

void LoopWriter::run() {
  findSplits();
  // These two steps need the control flow as it was.
  for (const Region &R : drop_end(G.Regions))
    for (const Exit &E : R.Exits)
      Code[R.Number].Results.push_back(Values.storeFor(R, E));
  // From the end, so that what is computed again still has its own operands.
  for (const Region &R : reverse(drop_end(G.Regions))) {
    B.SetInsertPoint(Code[R.Number].Enter = newBlock("region"));
    Values.loadFor(R, B.CreateUnreachable());
    numberThreads(R);
  }
  Code.back().Enter = G.Regions.back().head();

  Dispatch = newBlock("dispatch");
  BF.F.getEntryBlock().getTerminator()->setSuccessor(0, Code.front().Enter);
  for (const Region &R : drop_end(G.Regions))
    writeRegion(R);
  writeDispatch();

  for (const Region &R : G.Regions) {
    for (PHINode &Phi : make_early_inc_range(R.head()->phis())) {
      Phi.replaceAllUsesWith(PoisonValue::get(Phi.getType()));
      Phi.eraseFromParent();
    }
  }
  for (Instruction &I : make_early_inc_range(instructions(BF.F))) {
    if (asksForPlace(I))
      answerForBlock(cast<CallInst>(I), BF.Block);
    // LLVM moves no assembly out of a loop that might not run it.
    else if (isConstantRegister(I) && !I.mayHaveSideEffects())
      I.moveBefore(&BF.F.getEntryBlock().front());
  }
}

void accel::createThreadLoops(BlockFunction &BF, RegionGraph &G,
                              const SlotMap &Slots,
                              const CallEffects &Effects) {
  LoopWriter(BF, G, Slots, Effects).run();
  BF.promoteVariables();
}
