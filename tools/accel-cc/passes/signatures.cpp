// SPDX-License-Identifier: MIT
// Finding the kernels and their parameters.
//
// clang has already split each parameter into the arguments that the calling
// convention wants. Until it is optimised, a function begins by putting them
// together again, which shows where each belongs.
#include "types.h"
#include <map>

using namespace accel;

namespace {
/// The variable in which a function keeps a parameter.
struct Home {
  unsigned Param;
  bool HoldsAddress;
};
using Homes = DenseMap<const Value *, Home>;
} // namespace

static std::optional<Piece> followValue(const Value *V, uint64_t Offset,
                                        const Homes &Known);

/// Follows what was stored at an address to the parameter that it ends up in.
static std::optional<Piece> followMemory(const Value *Address, uint64_t Offset,
                                         const Homes &Known,
                                         const DataLayout &DL) {
  int64_t Within = 0;
  const Value *Base = GetPointerBaseWithConstantOffset(Address, Within, DL);
  Offset += Within;
  if (auto Found = Known.find(Base); Found != Known.end())
    return Piece{Found->second.Param, Offset, Found->second.HoldsAddress};
  if (!isa<AllocaInst, Argument>(Base))
    return std::nullopt;

  for (const User *U : Base->users()) {
    const auto *Copy = dyn_cast<MemCpyInst>(U);
    std::optional<Piece> Found;
    if (Copy && Copy->getSource() == Base && Known.count(Copy->getDest()))
      Found = followMemory(Copy->getDest(), Offset, Known, DL);
    else if (isa<LoadInst>(U))
      Found = followValue(U, Offset, Known);
    if (Found)
      return Found;
  }
  return std::nullopt;
}

static std::optional<Piece> followValue(const Value *V, uint64_t Offset,
                                        const Homes &Known) {
  for (const User *U : V->users()) {
    const auto *Store = dyn_cast<StoreInst>(U);
    const auto *Element = dyn_cast<ExtractValueInst>(U);
    std::optional<Piece> Found;
    if (Store && Store->getValueOperand() == V)
      Found = followMemory(Store->getPointerOperand(), Offset, Known,
                           Store->getDataLayout());
    else if (isa<CastInst, ShuffleVectorInst>(U) ||
             (Element && !Element->getIndices()[0]))
      Found = followValue(U, Offset, Known);
    if (Found)
      return Found;
  }
  return std::nullopt;
}

static std::optional<Piece> followArgument(const Argument &A,
                                           const Homes &Known) {
  if (!Known.count(&A))
    if (auto Found = followValue(&A, 0, Known))
      return Found;
  if (!A.getType()->isPointerTy())
    return std::nullopt;
  auto Found = followMemory(&A, 0, Known, A.getParent()->getDataLayout());
  if (Found)
    Found->IsAddress = true;
  return Found;
}

/// Returns false if the function is not as clang leaves it.
static bool readSourceSignature(Kernel &K) {
  const Function &F = *K.Source;
  const DISubprogram *Subprogram = F.getSubprogram();
  std::map<unsigned, DbgVariableRecord *> Variables;
  Homes Known;
  for (const Instruction &I : F.getEntryBlock())
    for (DbgVariableRecord &R : filterDbgVars(I.getDbgRecordRange()))
      if (R.isDbgDeclare() && R.getVariable()->isParameter() &&
          R.getVariable()->getScope() == Subprogram &&
          R.getVariable()->getType()) {
        const unsigned Index = R.getVariable()->getArg() - 1;
        Variables[Index] = &R;
        Known[R.getAddress()] = {Index, R.getExpression()->startsWithDeref()};
      }
  if (Variables.empty() || Variables.rbegin()->first >= Variables.size())
    return false;

  SmallVector<Piece> Pieces;
  for (const Argument &A : F.args()) {
    std::optional<Piece> Found = followArgument(A, Known);
    if (!Found)
      return false;
    Pieces.push_back(*Found);
  }
  if (!Subprogram->isPrototyped() &&
      dwarf::isC(
          dwarf::SourceLanguage(Subprogram->getUnit()->getSourceLanguage())))
    failWith(K.File + ": kernel " + K.Name +
             " needs a prototype, not an old-style definition");

  K.Pieces = Pieces;
  for (const auto &[Index, Record] : Variables) {
    const DILocalVariable *Variable = Record->getVariable();
    Param P = describeType(Variable->getType());
    P.Name = Variable->getName();
    // _Atomic and _BitInt may be larger than their DI types say.
    if (const auto *Slot = dyn_cast_or_null<AllocaInst>(Record->getAddress());
        Slot && Slot->isStaticAlloca() && !Known[Slot].HoldsAddress)
      P.Size = *Slot->getAllocationSize(F.getDataLayout());
    addParam(K, P);
    findLongDoubles(Variable->getType(), K.Params.back().Offset, K.LongDoubles);
  }
  return true;
}

static rvaccel_param_kind kindOf(const Type *T) {
  if (T->isPointerTy())
    return RVACCEL_PARAM_POINTER;
  if (T->isFloatTy() || T->isDoubleTy())
    return RVACCEL_PARAM_FLOAT;
  return T->isIntegerTy() && T->getIntegerBitWidth() <= 64
             ? RVACCEL_PARAM_INTEGER
             : RVACCEL_PARAM_BYTES;
}

/// Each argument is one parameter.
static void readPlainSignature(Kernel &K) {
  const DataLayout &DL = K.Source->getDataLayout();
  for (const Argument &A : K.Source->args()) {
    Type *T = A.hasByValAttr() ? A.getParamByValType() : A.getType();
    if (!T->isSized() || T->isScalableTy())
      failWith(K.File + ": parameter " + Twine(A.getArgNo() + 1) +
               " of kernel " + K.Name + " has no fixed size");
    K.Pieces.push_back({A.getArgNo(), 0, A.hasByValAttr()});
    addParam(K, {A.getName().str(),
                 A.hasByValAttr() ? RVACCEL_PARAM_BYTES : kindOf(T),
                 DL.getTypeAllocSize(T), DL.getABITypeAlign(T)});
  }
}

static void readSignature(Kernel &K) {
  const Function &F = *K.Source;
  const DISubprogram *Subprogram = F.getSubprogram();
  // A struct may be returned through an argument, or in no register at all.
  const bool HasResult = Subprogram && Subprogram->getType() &&
                         Subprogram->getType()->getTypeArray().size() &&
                         Subprogram->getType()->getTypeArray()[0];
  if (HasResult || !F.getReturnType()->isVoidTy())
    failWith(K.File + ": kernel " + K.Name + " must return void");
  if (F.isVarArg())
    failWith(K.File + ": kernel " + K.Name + " cannot be variadic");
  if (!Subprogram || !readSourceSignature(K))
    readPlainSignature(K);
}

/// Reads "NAME, TYPE NAME, ...", as ACCEL_KERNEL records it in assembly.
static Kernel declareAssemblyKernel(Module &M, StringRef Text, StringRef File) {
  SmallVector<StringRef> Parts;
  Text.split(Parts, ',');
  Kernel K;
  K.Name = K.Symbol = Parts[0].trim();
  K.File = File;

  IRBuilder<> B(M.getContext());
  SmallVector<Type *> Types;
  AttributeList Attributes;
  for (StringRef Part : drop_begin(Parts)) {
    auto [Word, Name] = Part.trim().split(' ');
    if (Word.empty())
      continue;
    if (!is_contained({"ptr", "i8", "i16", "i32", "i64", "u8", "u16", "u32",
                       "u64", "f32", "f64"},
                      Word))
      failWith(File + ": kernel " + K.Name + " cannot take parameter " +
               Twine(Types.size() + 1) + " (" + Name +
               "): its type is none of ptr, i8 to i64, u8 to u64, f32 and f64");
    unsigned Bits = 64;
    Word.drop_front().getAsInteger(10, Bits);
    Type *T = Word == "ptr"   ? B.getPtrTy()
              : Word == "f32" ? B.getFloatTy()
              : Word == "f64" ? B.getDoubleTy()
                              : B.getIntNTy(Bits);
    rvaccel_param_kind Kind = kindOf(T);
    if (T->isIntegerTy()) {
      Kind = Word[0] == 'i' ? RVACCEL_PARAM_SIGNED : RVACCEL_PARAM_UNSIGNED;
      // The convention sign-extends 32-bit integers even if they are unsigned.
      Attributes = Attributes.addParamAttribute(
          M.getContext(), Types.size(),
          Word[0] == 'i' || Bits == 32 ? Attribute::SExt : Attribute::ZExt);
    }
    K.Pieces.push_back({unsigned(Types.size())});
    addParam(K, {Name.trim().str(), Kind, Bits / 8, Align(Bits / 8)});
    Types.push_back(T);
  }

  Function *Known = M.getFunction(K.Symbol);
  K.Source = Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                              GlobalValue::ExternalLinkage, "", M);
  K.Source->setAttributes(Attributes);
  if (Known && !Known->hasLocalLinkage()) {
    if (!Known->isDeclaration())
      failWith("two kernels are named " + K.Name + ", in " + fileOf(*Known) +
               " and in " + File);
    Known->replaceAllUsesWith(K.Source);
    Known->eraseFromParent();
  } else if (Known) {
    Known->setName(K.Symbol + ".static");
  }
  K.Source->setName(K.Symbol);
  appendToCompilerUsed(M, K.Source);
  return K;
}

/// For `struct { float f; long bits : 9; }`, clang stores the whole long, past
/// the end of the parameter's variable. LLVM would drop that store.
static void narrowParameterStores(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  for (Argument &A : F.args()) {
    auto *Store = A.hasOneUse() ? dyn_cast<StoreInst>(A.user_back()) : nullptr;
    if (!Store || !A.getType()->isIntegerTy())
      continue;
    int64_t Offset = 0;
    const auto *Slot = dyn_cast<AllocaInst>(GetPointerBaseWithConstantOffset(
        Store->getPointerOperand(), Offset, DL));
    if (!Slot || !Slot->isStaticAlloca())
      continue;
    const int64_t Bits =
        8 * (Slot->getAllocationSize(DL)->getKnownMinValue() - Offset);
    if (IRBuilder<> B(Store);
        Bits > 0 && Bits < A.getType()->getIntegerBitWidth())
      Store->setOperand(0, B.CreateTrunc(&A, B.getIntNTy(Bits)));
  }
}

void accel::findKernels(Program &P) {
  for (Function &F : *P.M) {
    if (F.isDeclaration() || !F.hasFnAttribute(KernelAttribute))
      continue;
    Kernel &K = P.Kernels.emplace_back();
    K.Source = &F;
    K.Symbol = F.getName();
    K.File = fileOf(F);
    K.IsWeak = F.isWeakForLinker();
  }
  nameKernels(P);
  for (Kernel &K : P.Kernels)
    readSignature(K);
  for (Function &F : *P.M)
    narrowParameterStores(F);

  StringMap<StringRef> Files;
  for (const auto &[Text, File] : P.Native.Signatures) {
    StringRef Name = StringRef(Text).split(',').first.trim();
    if (!Files.try_emplace(Name, File).second)
      failWith("two kernels are named " + Name + ", in " + Files[Name] +
               " and in " + File);
    P.Kernels.push_back(declareAssemblyKernel(*P.M, Text, File));
  }
}
