// SPDX-License-Identifier: MIT
// Kernels whose threads each keep a stack while they wait.
#include "indices.h"
#include "lockstep.h"
#include "llvm/Support/xxhash.h"

using namespace accel;

/// A kernel_row. Each kernel has its own, so that the translator finds a loop
/// with one direct call, and can inline it.
static Function *createRow(const Kernel &K) {
  Module &M = *K.Source->getParent();
  IRBuilder<> B(M.getContext());
  Function *Row = Function::Create(
      FunctionType::get(B.getVoidTy(),
                        {B.getPtrTy(), B.getInt64Ty(), B.getPtrTy()}, false),
      GlobalValue::InternalLinkage, K.Symbol + ".row", M);
  Row->setDoesNotThrow();
  for (auto Kind : {Attribute::NoAlias, Attribute::ReadOnly})
    Row->addParamAttr(0, Kind);
  Row->addDereferenceableParamAttr(0, K.ArgsSize);
  auto *Entry = BasicBlock::Create(M.getContext(), "", Row);
  auto *Next = BasicBlock::Create(M.getContext(), "thread", Row);
  auto *Done = BasicBlock::Create(M.getContext(), "done", Row);
  BranchInst::Create(Next, Entry);
  ReturnInst::Create(M.getContext(), Done);

  B.SetInsertPoint(Next);
  PHINode *X = B.CreatePHI(B.getInt64Ty(), 2, "x");
  Value *Thread = Row->getArg(2);
  B.CreateStore(X,
                createFieldAddress(B, Thread, offsetof(thread_place, index)));
  CallInst *Call =
      B.CreateCall(K.Source, unpackArguments(K, Row->getArg(0), B));
  Call->setAttributes(
      K.Source->getAttributes().removeFnAttributes(M.getContext()));
  Call->setCallingConv(K.Source->getCallingConv());
  B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false),
                              "addi gp, gp, 1", "", true));
  Value *Following = B.CreateAdd(X, B.getInt64(1));
  Value *End = B.CreateLoad(
      B.getInt64Ty(),
      createFieldAddress(B, Thread, offsetof(thread_place, row_end)));
  B.CreateCondBr(B.CreateICmpULT(Following, End), Next, Done);
  X->addIncoming(Row->getArg(1), Entry);
  X->addIncoming(Following, Next);
  return Row;
}

namespace {
/// Adds what the runtime needs to tell which lanes are at the earliest place.
class FrameKeeper {
public:
  explicit FrameKeeper(const CallEffects &Effects) : Effects(Effects) {}
  void run(Function &F);

private:
  bool mayJoin(const Instruction &I) const {
    return waitOf(I) == WAIT_JOIN ||
           (!isSharedAccess(I) && Effects.of(I) & (Shares | Converges));
  }
  void joinAtLatches(Function &F);

  const CallEffects &Effects;
};
} // namespace

/// Or a lane in its next iteration would seem to be behind the others.
void FrameKeeper::joinAtLatches(Function &F) {
  const LoopInfo LI{DominatorTree(F)};
  SmallSetVector<const Loop *, 8> Loops;
  for (const Instruction &I : instructions(F))
    if (mayJoin(I))
      for (const Loop *L = LI.getLoopFor(I.getParent()); L;
           L = L->getParentLoop())
        Loops.insert(L);
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> BackEdges;
  for (const Loop *L : Loops)
    if (L->getLoopLatch())
      BackEdges.emplace_back(L->getHeader(), L->getLoopLatch());
  for (auto [Header, Latch] : BackEdges)
    if (BasicBlock *Edge = SplitBlockPredecessors(Header, Latch, ".join")) {
      IRBuilder<> B(Edge->getTerminator());
      B.SetCurrentDebugLocation(Latch->getTerminator()->getDebugLoc());
      createWait(B, JoinFunction);
    }
}

void FrameKeeper::run(Function &F) {
  joinAtLatches(F);
  SmallVector<CallBase *> Sites;
  SmallVector<Instruction *> Returns;
  for (BasicBlock *BB : orderBlocks(F, LoopInfo(DominatorTree(F)))) {
    for (Instruction &I : *BB)
      if (mayJoin(I) || Effects.of(I) & MayWait)
        Sites.push_back(cast<CallBase>(&I));
    if (isa<ReturnInst>(BB->getTerminator()))
      Returns.push_back(BB->getTerminatingMustTailCall()
                            ?: BB->getTerminator());
  }
  if (Sites.empty())
    return;

  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.SetCurrentDebugLocation(DebugLoc());
  Value *Frame = B.CreateAlloca(
      ArrayType::get(B.getInt64Ty(), sizeof(call_frame) / sizeof(uint64_t)));
  // No register is kept between statements, since a debugger may jump to one.
  const auto Current = [&] {
    return createFieldAddress(B, createThreadPlace(B),
                              offsetof(thread_place, frame));
  };
  B.CreateStore(B.CreateLoad(B.getPtrTy(), Current()), Frame);
  if (F.hasOptNone())
    SplitBlock(B.GetInsertBlock(), B.GetInsertPoint());
  // The high half tells apart the functions that one call may lead to.
  uint64_t Site = xxh3_64bits(F.getName()) << 32;
  for (CallBase *Call : Sites) {
    B.SetInsertPoint(Call);
    B.CreateStore(B.getInt64(Site++),
                  createFieldAddress(B, Frame, offsetof(call_frame, site)));
    B.CreateStore(Frame, Current());
    Call->removeFnAttr(Attribute::Memory);
    if (auto *Plain = dyn_cast<CallInst>(Call);
        Plain && !Plain->isMustTailCall())
      Plain->setTailCall(false);
    if (waitOf(*Call) == WAIT_ACTIVE_MASK) {
      Call->replaceAllUsesWith(createWait(B, JoinFunction));
      Call->eraseFromParent();
    }
  }
  for (Instruction *Return : Returns) {
    B.SetInsertPoint(Return);
    Value *Caller = B.CreateLoad(B.getPtrTy(), Frame);
    B.CreateStore(Caller, Current());
  }
}

/// A thread that is alone, or runs in a loop, has no turns to take.
static void skipWaitsIfAlone(Function &F) {
  SmallVector<Instruction *> Waits;
  for (Instruction &I : instructions(F))
    if ((waitOf(I) == WAIT_JOIN || waitOf(I) == WAIT_POLL) && I.use_empty())
      Waits.push_back(&I);
  for (Instruction *Wait : Waits) {
    IRBuilder<> B(Wait);
    Value *TakesTurns = B.CreateLoad(
        B.getInt64Ty(), createBlockField(B, createThreadPlace(B),
                                         offsetof(block_place, takes_turns)));
    Wait->moveBefore(
        SplitBlockAndInsertIfThen(B.CreateIsNotNull(TakesTurns), Wait, false));
  }
}

void accel::runOnStacks(Program &P) {
  const CallEffects Effects(P);
  SmallVector<Function *> Roots;
  SmallPtrSet<const Function *, 8> OnlyKernels;
  if (!P.IsWhole)
    Roots.push_back(nullptr);
  for (const Kernel &K : P.Kernels) {
    if (K.Grid.Code)
      continue;
    Roots.push_back(K.Source);
    if (!K.Source->hasAddressTaken(nullptr, false, true, true) &&
        none_of(K.Source->users(), IsaPred<CallBase>))
      OnlyKernels.insert(K.Source);
  }

  for (Function *F : Effects.reachableFrom(Roots)) {
    if (F->isDeclaration() || !(Effects.of(F) & Meets))
      continue;
    const auto IsArgument = [](const Value *V) { return isa<Argument>(V); };
    normaliseLoops(*F);
    if (Effects.of(F) & Shares)
      OnlyKernels.contains(F) ? addJoins(*F, Effects, IsArgument)
                              : addJoins(*F, Effects, nullptr);
    addPolls(*F, Effects);
    FrameKeeper(Effects).run(*F);
    skipWaitsIfAlone(*F);
    F->removeFnAttr(Attribute::Memory);
  }

  for (Kernel &K : P.Kernels) {
    if (!K.Group.Code)
      K.Group.Code = createRow(K);
    if (!K.Grid.Code)
      K.Grid = K.Group;
  }
}
