// SPDX-License-Identifier: MIT
// The control flow that decides which of a warp's lanes are together.
#include "backend.h"
#include "lockstep.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"

using namespace accel;

template <class T> static void makeConvergent(T &FunctionOrCall) {
  FunctionOrCall.addFnAttr(Attribute::Convergent);
  FunctionOrCall.addFnAttr(Attribute::NoMerge);
}

/// Jump threading would take an arm that sets a flag to end the loop out of the
/// loop, where the lanes of all iterations come together. It cannot copy a
/// mark.
static void markLatches(Function &F, Function *Mark,
                        const CallEffects &Effects) {
  const DominatorTree DT(F);
  const LoopInfo LI(DT);
  for (const Loop *L : LI.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    for (BasicBlock *Latch : Latches)
      if (any_of(L->blocks(), [&](const BasicBlock *BB) {
            return !DT.dominates(BB, Latch) &&
                   any_of(*BB, [&](const Instruction &I) {
                     return Effects.of(I) & (Shares | Converges);
                   });
          }))
        IRBuilder<>(&*Latch->getFirstInsertionPt()).CreateCall(Mark);
  }
}

void accel::protectConvergence(Program &P) {
  const CallEffects Effects(P);
  IRBuilder<> B(P.M->getContext());
  auto *Mark = cast<Function>(
      P.M->getOrInsertFunction(MarkFunction, B.getVoidTy()).getCallee());
  makeConvergent(*Mark);
  Mark->setOnlyAccessesInaccessibleMemory();
  Mark->setDoesNotThrow();
  Mark->setWillReturn();

  for (Function &F : *P.M) {
    if (!(Effects.of(&F) & Meets))
      continue;
    makeConvergent(F);
    // While a thread waits, others write through their copies of its pointers.
    if (Effects.of(&F) & (Waits | MayWait))
      for (Argument &A : F.args())
        A.removeAttr(Attribute::NoAlias);
    // As a loop, a recursion would bring together lanes at different depths.
    if (Effects.of(&F) & Converges)
      F.addFnAttr("disable-tail-calls", "true");
    if (!F.isDeclaration())
      markLatches(F, Mark, Effects);
    for (Instruction &I : instructions(F)) {
      if (isSharedAccess(I)) {
        B.SetInsertPoint(&I);
        B.CreateCall(Mark);
      } else if (Effects.of(I) & Meets) {
        makeConvergent(cast<CallBase>(I));
      }
      // A bad mask is reported at the return address.
      if (waitOf(I) && !cast<CallInst>(I).isMustTailCall())
        cast<CallInst>(I).setTailCallKind(CallInst::TCK_NoTail);
    }
  }
}

void accel::removeMarks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledOperand()->getName() == MarkFunction)
      Call->eraseFromParent();
}

static bool isIrreducible(Function &F) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  return containsIrreducibleCFG<const BasicBlock *>(Order,
                                                    LoopInfo(DominatorTree(F)));
}

void accel::normaliseLoops(Function &F) {
  removeUnreachableBlocks(F);
  const bool HasOnlyBranches = all_of(F, [](const BasicBlock &BB) {
    return isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(
        BB.getTerminator());
  });
  if (HasOnlyBranches && isIrreducible(F))
    runPasses(F, "lower-switch,fix-irreducible");
  runPasses(F, "loop-simplify");
}

std::vector<BasicBlock *> accel::orderBlocks(Function &F, const LoopInfo &LI) {
  // A header stands for its whole loop in the list of the enclosing one.
  DenseMap<const Loop *, SmallVector<BasicBlock *>> Lists;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    const Loop *L = LI.getLoopFor(BB);
    Lists[LI.isLoopHeader(BB) ? L->getParentLoop() : L].push_back(BB);
  }
  std::vector<BasicBlock *> Order;
  SmallVector<BasicBlock *> Pending(reverse(Lists[nullptr]));
  while (!Pending.empty()) {
    BasicBlock *BB = Order.emplace_back(Pending.pop_back_val());
    if (LI.isLoopHeader(BB))
      append_range(Pending, reverse(Lists[LI.getLoopFor(BB)]));
  }
  return Order;
}

CallInst *accel::createWait(IRBuilder<> &B, StringRef Name) {
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name, Name == JoinFunction ? B.getInt32Ty() : B.getVoidTy()));
  makeConvergent(*Call);
  Call->setDoesNotThrow();
  return Call;
}
