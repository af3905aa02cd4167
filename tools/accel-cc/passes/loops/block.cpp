// SPDX-License-Identifier: MIT
#include "block.h"
#include "../indices.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace accel;

/// Keeps arrays whose sizes are powers of two out of the same sets of the
/// host's cache.
constexpr uint64_t ArraySkew = 64;

Function *BlockFunction::declare(Module &M, const Kernel &K) {
  LLVMContext &Context = M.getContext();
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(Context),
                        SmallVector<Type *>(4, PointerType::get(Context, 0)),
                        false),
      GlobalValue::InternalLinkage, K.Symbol + ".loops", M);
  F->addFnAttrs(AttrBuilder(Context, K.Source->getAttributes().getFnAttrs()));
  for (auto Kind : {Attribute::Memory, Attribute::AlwaysInline,
                    Attribute::Convergent, Attribute::NoReturn})
    F->removeFnAttr(Kind);

  const uint64_t Sizes[] = {K.ArgsSize, sizeof(loop_state), sizeof(block_place),
                            sizeof(thread_place)};
  for (auto [A, Name, Size] :
       zip(F->args(), std::array{"args", "state", "block", "thread"}, Sizes)) {
    A.setName(Name);
    F->addDereferenceableParamAttr(A.getArgNo(), Size);
    A.addAttr(Attribute::NoUndef);
    A.addAttr(
        Attribute::getWithAlignment(Context, Align(16 >> !!A.getArgNo())));
  }
  F->addParamAttr(0, Attribute::NoAlias);
  F->addParamAttr(0, Attribute::ReadOnly);
  return F;
}

Value *BlockFunction::loadConstant(IRBuilder<> &B, size_t Offset,
                                   Type *T) const {
  LoadInst *Load = B.CreateLoad(T, createFieldAddress(B, State, Offset));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(F.getContext(), {}));
  return Load;
}

bool BlockFunction::isConstantLoad(const Value &V) const {
  const auto *Load = dyn_cast<LoadInst>(&V);
  if (!Load || !Load->isSimple())
    return false;
  const Value *Base = getUnderlyingObject(Load->getPointerOperand());
  return Base == Args ||
         (Base == State && Load->hasMetadata(LLVMContext::MD_invariant_load));
}

ThreadArray BlockFunction::addArray(uint64_t ElementSize, Align Alignment) {
  const ThreadArray Array = {alignTo(ElementSize, Alignment), Alignment,
                             alignTo(Layout.array_bytes, Alignment),
                             alignTo(Layout.array_padding, Alignment)};
  Layout.array_bytes = Array.Scale + Array.ElementSize;
  Layout.array_padding = Array.Skew + ArraySkew;
  Layout.array_alignment =
      std::max<uint64_t>(Layout.array_alignment, Alignment.value());
  return Array;
}

Value *BlockFunction::element(IRBuilder<> &B, const ThreadArray &Array) const {
  Value *Start = loadConstant(B, offsetof(loop_state, arrays), B.getPtrTy());
  if (Array.Scale) {
    Value *Threads =
        loadConstant(B, offsetof(loop_state, threads), B.getInt64Ty());
    Start = B.CreatePtrAdd(
        Start, B.CreateAdd(B.CreateMul(Threads, B.getInt64(Array.Scale)),
                           B.getInt64(Array.Skew)));
  }
  return B.CreateGEP(ArrayType::get(B.getInt8Ty(), Array.ElementSize), Start,
                     createRank(B));
}

Value *BlockFunction::element(IRBuilder<> &B, size_t Offset, Type *T) const {
  Value *Start = loadConstant(B, Offset, B.getPtrTy());
  return B.CreateGEP(T, Start, createRank(B));
}

AllocaInst *BlockFunction::addVariable() {
  return Variables.emplace_back(
      new AllocaInst(Type::getInt64Ty(F.getContext()), 0, "",
                     F.getEntryBlock().getTerminator()));
}

// Unlike mem2reg, this looks at no code beyond a variable's own region.
void BlockFunction::promoteVariables() {
  for (AllocaInst *Variable : std::exchange(Variables, {})) {
    const auto Accesses = map_to_vector(
        Variable->users(), [](User *U) { return cast<Instruction>(U); });
    SSAUpdater Updater;
    LoadAndStorePromoter(ArrayRef<Instruction *>(Accesses), Updater)
        .run(Accesses);
    Variable->eraseFromParent();
  }
}
