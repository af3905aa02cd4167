// SPDX-License-Identifier: MIT
// A kernel's argument block.
#include "program.h"

using namespace accel;

void accel::addParam(Kernel &K, Param P) {
  P.Offset = alignTo(K.ArgsSize, P.Alignment);
  K.ArgsSize = P.Offset + P.Size;
  if (K.ArgsSize > RVACCEL_MAX_PARAMS_SIZE)
    failWith(K.File + ": the arguments of kernel " + K.Name + " take " +
             Twine(K.ArgsSize) + " bytes up to parameter " +
             Twine(K.Params.size() + 1) + " (" + P.Name + "); the limit is " +
             Twine(RVACCEL_MAX_PARAMS_SIZE));
  K.Params.push_back(std::move(P));
}

/// Its size is rounded up, so that whole registers can be loaded from it.
static Value *copyToStack(const Param &P, Value *Address, IRBuilder<> &B) {
  const Align Padded = std::max(P.Alignment, Align(16));
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  auto *Copy =
      new AllocaInst(ArrayType::get(B.getInt8Ty(), alignTo(P.Size, Padded)), 0,
                     nullptr, Padded, P.Name, Entry.getFirstInsertionPt());
  B.CreateLifetimeStart(Copy);
  B.CreateMemCpy(Copy, Padded, Address, P.Alignment, P.Size);
  return Copy;
}

SmallVector<Value *> accel::unpackArguments(const Kernel &K, Value *Block,
                                            IRBuilder<> &B) {
  const DataLayout &DL = K.Source->getDataLayout();
  SmallVector<Value *> Values;
  for (const auto &[A, Part] : zip(K.Source->args(), K.Pieces)) {
    const Param &P = K.Params[Part.Param];
    Value *Address =
        B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Block, P.Offset);

    // The block is read-only and shared, but a kernel may change a parameter.
    if (Part.IsAddress) {
      Values.push_back(A.onlyReadsMemory() ? Address
                                           : copyToStack(P, Address, B));
      continue;
    }
    const bool IsBool = A.getType()->isIntegerTy(1);
    Type *T = IsBool ? B.getInt8Ty() : A.getType();
    if (Part.Offset + DL.getTypeStoreSize(T) > P.Size)
      Address = copyToStack(P, Address, B);
    Value *V = B.CreateAlignedLoad(
        T, B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Address, Part.Offset),
        commonAlignment(P.Alignment, Part.Offset), P.Name);
    Values.push_back(IsBool ? B.CreateIsNotNull(V) : V);
  }
  return Values;
}
