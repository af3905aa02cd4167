// SPDX-License-Identifier: MIT
// Initialisers that nothing would run: those of globals and of shared memory.
#include "program.h"
#include "llvm/Demangle/Demangle.h"

using namespace accel;

/// Whether it changes nothing but its function's own variables.
static bool isEmpty(const Instruction &I,
                    SmallPtrSetImpl<const Function *> &Seen) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return isa<AllocaInst>(Store->getPointerOperand()) ||
           getUnderlyingObject(Store->getPointerOperand())
               ->getName()
               .starts_with("_ZGV");
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration())
    return !I.mayWriteToMemory() || I.isLifetimeStartOrEnd();
  return !Seen.insert(Callee).second ||
         all_of(instructions(Callee),
                [&](const Instruction &Inner) { return isEmpty(Inner, Seen); });
}

static bool isEmpty(const Instruction &I) {
  SmallPtrSet<const Function *, 8> Seen;
  return isEmpty(I, Seen);
}

[[noreturn]] static void refuse(const Function &F, const GlobalVariable &G) {
  std::string Name = demangle(G.getName());
  failWith(fileOf(F) + ": the __shared__ variable " +
           StringRef(Name).substr(Name.rfind(':') + 1) +
           " has an initialiser or a constructor that is not empty; assign to "
           "it in the kernel");
}

/// A variable's own guard is zero until its initialiser has run.
static void skipGuarded(GlobalVariable &Guard, const GlobalVariable &G) {
  SmallVector<User *> Users(Guard.users());
  for (size_t I = 0; I < Users.size(); ++I) {
    if (isa<IntrinsicInst>(Users[I]))
      append_range(Users, Users[I]->users());
    auto *Load = dyn_cast<LoadInst>(Users[I]);
    auto *Test = Load ? dyn_cast<BranchInst>(Load->getParent()->getTerminator())
                      : nullptr;
    if (!Test || !Test->isConditional())
      continue;
    SmallVector<BasicBlock *> Initialiser;
    DominatorTree(*Load->getFunction())
        .getDescendants(Test->getSuccessor(0), Initialiser);
    for (const BasicBlock *BB : Initialiser)
      for (const Instruction &Step : *BB)
        if (!isEmpty(Step))
          refuse(*Load->getFunction(), G);
    Load->replaceAllUsesWith(ConstantInt::get(Load->getType(), 1));
  }
  // Even at -O0, the guard must take no VMEM from the program's kernels.
  for (User *U : reverse(Users))
    if (auto *I = dyn_cast<Instruction>(U); I && I->use_empty())
      I->eraseFromParent();
}

static SmallSetVector<Function *, 4> functionsUsing(Value &V) {
  SmallSetVector<Function *, 4> Functions;
  for (User *U : V.users()) {
    if (auto *I = dyn_cast<Instruction>(U))
      Functions.insert(I->getFunction());
    else if (isa<ConstantExpr>(U))
      Functions.set_union(functionsUsing(*U));
  }
  return Functions;
}

/// Outside functions, clang reaches a thread-local variable through a wrapper,
/// which first calls a function that initialises all of its file's.
static void skipWrapped(GlobalVariable &G) {
  for (Function *F : functionsUsing(G)) {
    if (F->getName().starts_with("__cxx_global_var_init") &&
        !all_of(instructions(F), [](auto &I) { return isEmpty(I); }))
      refuse(*F, G);
    if (!F->getName().starts_with("_ZTW"))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (isa<CallInst>(I) && !isa<IntrinsicInst>(I))
        I.eraseFromParent();
  }
}

void accel::removeEmptyInitialisers(Module &M) {
  for (GlobalVariable &G : M.globals()) {
    if (!isShared(G))
      continue;
    StringRef Symbol = G.getName();
    if (Symbol.consume_front("_Z"))
      if (GlobalVariable *Guard = M.getNamedGlobal(("_ZGV" + Symbol).str()))
        skipGuarded(*Guard, G);
    skipWrapped(G);
  }
}

// LLVM has evaluated those that it could.
void accel::refuseStaticConstructors(const Module &M) {
  for (StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"}) {
    const GlobalVariable *List = M.getNamedGlobal(Name);
    if (!List || !List->hasInitializer() ||
        !List->getInitializer()->getNumOperands())
      continue;
    const auto *F = dyn_cast_or_null<Function>(
        List->getInitializer()->getAggregateElement(0U)->getAggregateElement(
            1));
    failWith((F ? fileOf(*F) : M.getName()) +
             " has a static constructor or destructor, which nothing would "
             "run; use a constant initialiser, or a static variable within a "
             "function");
  }
}
