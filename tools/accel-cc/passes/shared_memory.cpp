// SPDX-License-Identifier: MIT
// Shared memory. It is thread-local storage, since that is VMEM.
#include "calls.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace accel;

constexpr StringLiteral SharedSection = STRING(__ACCEL_SHARED_SECTION);
/// program.ld puts this last. Its prefix makes LLVM take it for zeroed TLS.
constexpr StringLiteral OverlaySection = ".llvm.linkonce.tb.accel_shared";
/// As on GPUs.
constexpr unsigned SharedAddressSpace = 3;

bool accel::isShared(const GlobalVariable &G) {
  return G.getSection() == SharedSection;
}

/// Replaces each use of a variable with an address that is computed there.
static void replaceAddress(GlobalVariable &G,
                           function_ref<Value *(IRBuilder<> &)> Compute) {
  removeFromUsedLists(*G.getParent(), [&](Constant *C) { return C == &G; });
  convertUsersOfConstantsToInstructions(&G);
  G.removeDeadConstantUsers();
  while (!G.use_empty()) {
    Use &U = *G.use_begin();
    auto *I = dyn_cast<Instruction>(U.getUser());
    if (!I)
      failWith(G.getParent()->getName() + ": the address of shared memory (" +
               G.getName() + ") cannot be in an initialiser");
    auto *Phi = dyn_cast<PHINode>(I);
    BasicBlock *From = Phi ? Phi->getIncomingBlock(U) : nullptr;
    IRBuilder<> B(Phi ? From->getTerminator() : I);
    Value *Address = B.CreateAddrSpaceCast(Compute(B), G.getType());
    auto *Intrinsic = dyn_cast<IntrinsicInst>(I);
    if (Phi) {
      Phi->setIncomingValueForBlock(From, Address);
    } else if (Intrinsic &&
               Intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address) {
      I->replaceAllUsesWith(Address);
      I->eraseFromParent();
    } else {
      U.set(Address);
    }
  }
  G.eraseFromParent();
}

/// As accel_vmem_scratch(). The linker aligns the size of the variables.
static Value *createDynamicAddress(IRBuilder<> &B) {
  CallInst *Used = B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getInt64Ty(), false),
                     "csrr $0, " STRING(RVACCEL_CSR_VMEM_USED), "=r", false));
  Used->setDoesNotAccessMemory();
  Used->setDoesNotThrow();
  Used->addFnAttr(Attribute::WillReturn);
  // Both are aligned already, but LLVM must know it.
  CallInst *Start = B.CreateIntrinsic(Intrinsic::thread_pointer, {}, {});
  Start->addRetAttr(Attribute::getWithAlignment(
      B.getContext(), Align(RVACCEL_SHARED_ALIGNMENT)));
  return B.CreatePtrAdd(Start,
                        B.CreateAnd(Used, -uint64_t(RVACCEL_SHARED_ALIGNMENT)));
}

static void moveToAddressSpaceZero(GlobalVariable &G) {
  auto *Moved = new GlobalVariable(
      *G.getParent(), G.getValueType(), false, G.getLinkage(),
      G.hasInitializer() ? G.getInitializer() : nullptr, "", &G,
      GlobalValue::LocalExecTLSModel, 0);
  Moved->setAlignment(G.getAlign());
  Moved->setDSOLocal(true);
  Moved->copyMetadata(&G, 0);
  Moved->setSection(SharedSection);
  const std::string Name = G.getName().str();
  replaceAddress(
      G, [&](IRBuilder<> &B) { return B.CreateThreadLocalAddress(Moved); });
  Moved->setName(Name);
}

/// A copy, since replaceAddress() also replaces the global llvm.compiler.used.
static SmallVector<GlobalVariable *> findShared(Module &M) {
  SmallVector<GlobalVariable *> Found;
  for (GlobalVariable &G : M.globals())
    if (isShared(G) || G.getAddressSpace() == SharedAddressSpace)
      Found.push_back(&G);
  return Found;
}

void accel::prepareSharedMemory(Program &P) {
  for (GlobalVariable *G : findShared(*P.M))
    if (G->getAddressSpace() == SharedAddressSpace)
      moveToAddressSpaceZero(*G);
  removeEmptyInitialisers(*P.M);

  for (GlobalVariable *Variable : findShared(*P.M)) {
    GlobalVariable &G = *Variable;
    if (G.isDeclaration() && !P.Native.Defined.contains(G.getName())) {
      P.SharedAlignment =
          std::max(P.SharedAlignment, G.getAlign().valueOrOne());
      replaceAddress(G, createDynamicAddress);
    } else if (G.hasInitializer() && isa<UndefValue>(G.getInitializer())) {
      G.setInitializer(Constant::getNullValue(G.getValueType()));
    } else if (G.isDeclaration() || !G.getInitializer()->isNullValue() ||
               !G.isThreadLocal()) {
      // With a value to keep, it is an ordinary variable in VMEM.
      G.setSection("");
    }
  }
}

namespace {
struct Variable {
  GlobalVariable *G;
  uint64_t Size;
  Align Alignment;
  SmallVector<unsigned> Kernels;
  uint64_t Offset = 0;
};
using Range = std::pair<uint64_t, uint64_t>;
} // namespace

static void findUsers(Value &V, SmallPtrSetImpl<const Function *> &Users) {
  for (User *U : V.users())
    if (auto *I = dyn_cast<Instruction>(U))
      Users.insert(I->getFunction());
    else if (!isa<GlobalValue>(U))
      findUsers(*U, Users);
}

static void findKernelsOf(MutableArrayRef<Variable> Variables,
                          const Program &P) {
  DenseMap<const Function *, SmallVector<Variable *>> Used;
  for (Variable &V : Variables) {
    SmallPtrSet<const Function *, 8> Users;
    findUsers(*V.G, Users);
    for (const Function *F : Users)
      Used[F].push_back(&V);
  }
  const CallEffects Effects(P);
  for (const auto &[Index, K] : enumerate(P.Kernels))
    for (Function *F : Effects.reachableFrom({K.Group.Code, K.Grid.Code}))
      for (Variable *V : Used.lookup(F))
        if (V->Kernels.empty() || V->Kernels.back() != Index)
          V->Kernels.push_back(Index);
}

/// The lowest offset that is free in every kernel that uses the variable.
static uint64_t findRoom(const Variable &V,
                         ArrayRef<SmallVector<Range>> Taken) {
  SmallVector<Range> Ranges;
  for (unsigned K : V.Kernels)
    append_range(Ranges, Taken[K]);
  sort(Ranges);
  uint64_t Offset = 0;
  for (auto [Start, End] : Ranges)
    if (Offset + V.Size > Start)
      Offset = std::max(Offset, alignTo(End, V.Alignment));
  return Offset;
}

static void checkSize(const Variable &V, const Program &P,
                      ArrayRef<Variable> Variables) {
  if (V.Kernels.empty() || V.Offset + V.Size <= RVACCEL_VMEM_SIZE)
    return;
  const Variable *Largest = &V;
  uint64_t Total = 0;
  for (const Variable &Other : Variables) {
    if (!is_contained(Other.Kernels, V.Kernels[0]))
      continue;
    Total = std::max(Total, Other.Offset + Other.Size);
    Largest = Other.Size > Largest->Size ? &Other : Largest;
  }
  const Kernel &K = P.Kernels[V.Kernels[0]];
  failWith(K.File + ": kernel " + K.Name + " has " + Twine(Total) +
           " bytes of shared memory, but a core has " +
           Twine(RVACCEL_VMEM_SIZE) + "; the largest variable is " +
           demangle(Largest->G->getName()) + ", with " + Twine(Largest->Size));
}

/// Makes each variable an alias of its part of one array.
static void createOverlay(Module &M, ArrayRef<Variable> Variables,
                          uint64_t Size) {
  IRBuilder<> B(M.getContext());
  Type *Bytes = ArrayType::get(B.getInt8Ty(), Size);
  auto *Overlay =
      new GlobalVariable(M, Bytes, false, GlobalValue::PrivateLinkage,
                         Constant::getNullValue(Bytes), "accel_shared", nullptr,
                         GlobalValue::LocalExecTLSModel);
  Overlay->setSection(OverlaySection);
  removeFromUsedLists(M, [](Constant *C) {
    return isa<GlobalVariable>(C) && isShared(*cast<GlobalVariable>(C));
  });
  appendToUsed(M, Overlay);

  for (const Variable &V : Variables) {
    Overlay->setAlignment(
        std::max(Overlay->getAlign().valueOrOne(), V.Alignment));
    Overlay->copyMetadata(V.G, V.Offset);
    auto *Alias = GlobalAlias::create(
        V.G->getValueType(), 0,
        V.G->hasLocalLinkage() ? V.G->getLinkage()
                               : GlobalValue::ExternalLinkage,
        "", cast<Constant>(B.CreatePtrAdd(Overlay, B.getInt64(V.Offset))), &M);
    Alias->setThreadLocalMode(GlobalValue::LocalExecTLSModel);
    Alias->setDSOLocal(true);
    Alias->takeName(V.G);
    V.G->replaceAllUsesWith(Alias);
    V.G->eraseFromParent();
  }
}

// Variables overlap wherever no kernel uses both. This comes after the
// optimiser, which tells variables apart better than parts of one.
void accel::layOutSharedMemory(Program &P) {
  const DataLayout &DL = P.M->getDataLayout();
  SmallVector<Variable> Variables;
  for (GlobalVariable &G : P.M->globals()) {
    if (isShared(G) && P.IsWhole && !P.isExported(G))
      Variables.push_back({&G,
                           DL.getTypeAllocSize(G.getValueType()),
                           DL.getPreferredAlign(&G),
                           {}});
    else if (isShared(G))
      G.setSection("");
  }
  if (Variables.empty())
    return;

  findKernelsOf(Variables, P);
  stable_sort(Variables, [](const Variable &A, const Variable &B) {
    return std::pair(A.Kernels.size(), A.Alignment.value()) >
           std::pair(B.Kernels.size(), B.Alignment.value());
  });
  SmallVector<SmallVector<Range>> Taken(P.Kernels.size());
  SmallVector<uint64_t> Ends(P.Kernels.size());
  uint64_t Size = 0;
  for (Variable &V : Variables) {
    V.Offset = findRoom(V, Taken);
    Size = std::max(Size, V.Offset + V.Size);
    for (unsigned K : V.Kernels) {
      Taken[K].emplace_back(V.Offset, V.Offset + V.Size);
      Ends[K] = std::max(Ends[K], V.Offset + V.Size);
    }
  }
  for (const Variable &V : Variables)
    checkSize(V, P, Variables);
  for (auto [K, End] : zip(P.Kernels, Ends))
    K.UnusedVmem = Size - End;
  createOverlay(*P.M, Variables, Size);
}
