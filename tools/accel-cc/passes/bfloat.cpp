// SPDX-License-Identifier: MIT
// The conversions to bfloat that LLVM 19's code generator gets wrong.
#include "program.h"

using namespace accel;

constexpr unsigned FloatPrecision = 24;

/// LLVM converts an integer by way of float, which rounds twice. Rounded to odd
/// first, the integer fits in a float and still gives the same result.
static void roundToOdd(Instruction &Conversion) {
  IRBuilder<> B(&Conversion);
  Value *X = B.CreateFreeze(Conversion.getOperand(0));
  Value *Magnitude =
      isa<SIToFPInst>(Conversion)
          ? B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse())
          : X;
  Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                         B.CreateOr(Magnitude, 1), B.getTrue());
  Value *Lost = B.CreateLShr(
      B.CreateLShr(Constant::getAllOnesValue(X->getType()), FloatPrecision),
      Zeros);
  // If any lost bit is set, this carries into the last one that is kept.
  Value *Carry = B.CreateAdd(B.CreateAnd(X, Lost), Lost);
  Conversion.setOperand(0,
                        B.CreateAnd(B.CreateOr(X, Carry), B.CreateNot(Lost)));
}

/// LLVM does not know the name of this function of the runtime.
static void callRuntime(Instruction &Conversion) {
  Value *X = Conversion.getOperand(0);
  FunctionCallee Narrow = Conversion.getModule()->getOrInsertFunction(
      "__trunctfbf2", Conversion.getType(), X->getType());
  Conversion.replaceAllUsesWith(IRBuilder<>(&Conversion).CreateCall(Narrow, X));
  Conversion.eraseFromParent();
}

void accel::fixBfloatConversions(Module &M) {
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isa<CastInst>(I) || !I.getType()->getScalarType()->isBFloatTy())
        continue;
      const Type *From = I.getOperand(0)->getType();
      if (isa<SIToFPInst, UIToFPInst>(I) &&
          From->getScalarSizeInBits() > FloatPrecision)
        roundToOdd(I);
      else if (isa<FPTruncInst>(I) && From->isFP128Ty())
        callRuntime(I);
    }
  }
}
