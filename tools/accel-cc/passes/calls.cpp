// SPDX-License-Identifier: MIT
#include "calls.h"
#include "indices.h"
#include "llvm/ADT/StringSwitch.h"

using namespace accel;

static std::optional<wait_kind> waitNamed(StringRef Name) {
  return StringSwitch<std::optional<wait_kind>>(Name)
      .Case(JoinFunction, WAIT_JOIN)
      .Case("accel_warp_active_mask", WAIT_ACTIVE_MASK)
      .Case("accel_warp_barrier", WAIT_WARP_BARRIER)
      .Case("accel_warp_ballot", WAIT_BALLOT)
      .Case("__accel_shuffle", WAIT_SHUFFLE)
      .Case(PollFunction, WAIT_POLL)
      .Case("accel_yield", WAIT_YIELD)
      .Case("accel_block_barrier", WAIT_BARRIER)
      .Case("accel_block_barrier_count", WAIT_BARRIER_COUNT)
      .Default(std::nullopt);
}

/// The one other function of the libraries that may wait.
constexpr StringLiteral GuardFunction = "__cxa_guard_acquire";

static Function *calleeOf(const CallBase &Call) {
  return dyn_cast<Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
}

std::optional<wait_kind> accel::waitOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() ? waitNamed(Callee->getName())
                                           : std::nullopt;
}

void accel::checkWaitFunctions(const Module &M) {
  static constexpr const char *Types[] = {"i32 ()",
                                          "i32 ()",
                                          "void (i32)",
                                          "i32 (i32, i1)",
                                          "i64 (i32, i64, i32)",
                                          "void ()",
                                          "void ()",
                                          "void ()",
                                          "i32 (i1)"};
  static_assert(std::size(Types) == WAIT_RETURN, "one for each wait_kind");
  for (const Function &F : M) {
    std::optional<wait_kind> Kind = waitNamed(F.getName());
    if (!Kind || !F.isDeclaration())
      continue;
    std::string Type;
    raw_string_ostream(Type) << *F.getFunctionType();
    if (Type != Types[*Kind])
      failWith(M.getName() + ": " + F.getName() + " must be declared as " +
               Types[*Kind]);
  }
}

bool accel::isPrivate(const Value *Address) {
  return isa<AllocaInst>(getUnderlyingObject(Address));
}

bool accel::isSharedAccess(const Instruction &I) {
  if (const auto *Copy = dyn_cast<MemTransferInst>(&I))
    return Copy->isVolatile() &&
           !(isPrivate(Copy->getDest()) && isPrivate(Copy->getSource()));
  if (const auto *Fill = dyn_cast<MemSetInst>(&I))
    return Fill->isVolatile() && !isPrivate(Fill->getDest());
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return Call->getCalledFunction() &&
           Call->getCalledFunction()->getName().starts_with("__atomic_");
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return !isPrivate(I.getOperand(0));
  return isa<LoadInst, StoreInst>(I) && (I.isVolatile() || I.isAtomic()) &&
         !isPrivate(getLoadStorePointerOperand(&I));
}

static StringRef assemblyOf(const CallBase &Call) {
  return cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
}

static bool hasCall(StringRef Assembly) {
  return Assembly.contains("call") || Assembly.contains("jal");
}

void CallEffects::addCall(Function *Caller, Function *Callee) {
  Nodes[Caller].Callees.push_back(Callee);
  Nodes[Callee].Callers.push_back(Caller);
}

void CallEffects::addAssembly(Function &F, StringRef Text) {
  if (!hasCall(Text))
    return;
  Nodes[&F].Effects |= ReadsPlace | MayWait;
  addCall(&F, nullptr);
}

void CallEffects::describeDeclaration(Function &F, const Program &P) {
  const StringRef Name = F.getName();
  const bool IsNative = P.Native.Defined.contains(Name);
  unsigned Effects = 0;
  if (std::optional<wait_kind> Kind = waitNamed(Name)) {
    Effects = *Kind == WAIT_ACTIVE_MASK ? Waits | Converges : Waits;
  } else if (isPlaceFunction(F)) {
    Effects = ReadsPlace;
  } else if (Name == GuardFunction) {
    Effects = MayWait;
  } else if (P.IsWhole && F.hasExternalWeakLinkage() && !IsNative) {
    // Nothing defines it. clang declares one for each extern __shared__ array.
  } else if (IsNative || !P.Native.Library.contains(Name)) {
    Effects = IsNative ? ReadsPlace : ReadsPlace | MayWait;
    addCall(&F, nullptr);
  } else if (Name.starts_with("qsort") || Name == "bsearch") {
    addCall(&F, nullptr);
  }
  Nodes[&F].Effects = Effects;
}

CallEffects::CallEffects(const Program &P) {
  const bool NativeWaits = any_of(P.Native.Referenced.keys(), [](StringRef S) {
    return waitNamed(S) || S == GuardFunction;
  });
  Nodes[nullptr].Effects =
      !P.IsWhole || NativeWaits ? ReadsPlace | MayWait : ReadsPlace;

  for (Function &F : *P.M) {
    if (F.isIntrinsic() || F.getName() == MarkFunction)
      continue;
    // Old copies of llvm.used would count as taking the address.
    F.removeDeadConstantUsers();
    if (F.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true) ||
        (!F.isDeclaration() && P.isExported(F)))
      addCall(nullptr, &F);
    if (F.isDeclaration())
      describeDeclaration(F, P);

    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (isSharedAccess(I))
        Nodes[&F].Effects |= Shares;
      else if (isa<FenceInst>(I))
        Nodes[&F].Effects |= Fences;
      else if (Call && Call->isInlineAsm())
        addAssembly(F, assemblyOf(*Call));
      else if (Call && !isa<IntrinsicInst>(Call))
        addCall(&F, calleeOf(*Call));
    }
  }
  spread();
}

void CallEffects::spread() {
  SmallVector<const Function *> Pending(make_first_range(Nodes));
  while (!Pending.empty()) {
    const Node &Callee = Nodes[Pending.pop_back_val()];
    for (const Function *Caller : Callee.Callers) {
      unsigned &Effects = Nodes[Caller].Effects;
      if (Callee.Effects & ~Effects)
        Pending.push_back(Caller);
      Effects |= Callee.Effects;
    }
  }
}

unsigned CallEffects::of(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (isSharedAccess(I))
    return Shares;
  if (!Call || isa<IntrinsicInst>(Call))
    return 0;
  if (Call->isInlineAsm())
    return hasCall(assemblyOf(*Call)) ? ReadsPlace | MayWait : 0;
  return of(calleeOf(*Call));
}

SetVector<Function *>
CallEffects::reachableFrom(ArrayRef<Function *> Roots) const {
  SetVector<Function *> Reached(Roots.begin(), Roots.end());
  for (size_t I = 0; I < Reached.size(); ++I)
    if (auto Found = Nodes.find(Reached[I]); Found != Nodes.end())
      Reached.insert(Found->second.Callees.begin(),
                     Found->second.Callees.end());
  Reached.remove(nullptr);
  return Reached;
}
