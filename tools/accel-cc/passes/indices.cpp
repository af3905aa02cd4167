// SPDX-License-Identifier: MIT
#include "indices.h"
#include "calls.h"

using namespace accel;

namespace {
struct PlaceFunction {
  StringLiteral Name;
  bool IsOfThread, HasAxes;
  size_t Offset;
  uint64_t Low, High; // of its result, if they differ
};
} // namespace

constexpr uint64_t MaxThreads = RVACCEL_MAX_CORE_STACKS, MaxBlocks = UINT32_MAX;
#define OF_BLOCK(member, axes) false, axes, offsetof(block_place, member)

static constexpr PlaceFunction Functions[] = {
    {"__accel_thread_rank", true, false, 0, 0, MaxThreads - 1},
    {"__accel_thread_index", true, true, offsetof(thread_place, index), 0,
     MaxThreads - 1},
    {"__accel_block_index", OF_BLOCK(index, true), 0, MaxBlocks - 1},
    {"__accel_block_origin", OF_BLOCK(origin, true), 0, 0},
    {"__accel_block_size", OF_BLOCK(size, true), 1, MaxThreads},
    {"__accel_grid_size", OF_BLOCK(grid_size, true), 1, MaxBlocks},
    {"__accel_global_size", OF_BLOCK(global_size, true), 0, 0},
    {"__accel_global_offset", OF_BLOCK(global_offset, true), 0, 0},
    {"__accel_dynamic_shared_size", OF_BLOCK(dynamic_shared_size, false), 0,
     UINT32_MAX},
};
static constexpr const PlaceFunction &Rank = Functions[0];

static const PlaceFunction *find(const Function *F) {
  if (F && F->isDeclaration() && F->getName().starts_with("__accel_"))
    for (const PlaceFunction &Known : Functions)
      if (F->getName() == Known.Name)
        return &Known;
  return nullptr;
}

static const PlaceFunction *find(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call ? find(Call->getCalledFunction()) : nullptr;
}

bool accel::isPlaceFunction(const Function &F) { return find(&F); }
bool accel::asksForPlace(const Value &V) { return find(V); }
bool accel::asksForThread(const Value &V) {
  return find(V) && find(V)->IsOfThread;
}

static ConstantRange rangeOf(const PlaceFunction &Known) {
  return ConstantRange(APInt(64, Known.Low), APInt(64, Known.High + 1));
}

static Function *declare(Module &M, const PlaceFunction &Known) {
  IRBuilder<> B(M.getContext());
  FunctionType *Type = FunctionType::get(
      B.getInt64Ty(), SmallVector<llvm::Type *>(Known.HasAxes, B.getInt32Ty()),
      false);
  auto *F =
      dyn_cast<Function>(M.getOrInsertFunction(Known.Name, Type).getCallee());
  if (!F || !F->isDeclaration() || F->getFunctionType() != Type)
    failWith(M.getName() + ": " + Known.Name + " must be declared as i64 (" +
             (Known.HasAxes ? "i32)" : ")"));
  F->setDoesNotAccessMemory();
  for (auto Kind : {Attribute::NoUnwind, Attribute::WillReturn,
                    Attribute::Speculatable, Attribute::NoCallback})
    F->addFnAttr(Kind);
  F->addRetAttr(Attribute::NoUndef);
  if (Known.Low != Known.High)
    F->addRangeRetAttr(rangeOf(Known));
  return F;
}

void accel::declarePlaceFunctions(Module &M) {
  for (const PlaceFunction &Known : Functions)
    if (M.getNamedValue(Known.Name))
      declare(M, Known);
}

Value *accel::createRank(IRBuilder<> &B) {
  return B.CreateCall(declare(*B.GetInsertBlock()->getModule(), Rank));
}

Value *accel::createThreadPlace(IRBuilder<> &B) {
  CallInst *Top = B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getInt64Ty(), false),
                     "srli $0, sp, " STRING(STACK_SHIFT), "=r", false));
  Top->setDoesNotAccessMemory();
  Top->setDoesNotThrow();
  Top->addFnAttr(Attribute::WillReturn);
  return B.CreateIntToPtr(
      B.CreateAdd(B.CreateShl(Top, STACK_SHIFT), B.getInt64(THREAD_OFFSET)),
      B.getPtrTy());
}

Value *accel::createFieldAddress(IRBuilder<> &B, Value *Struct, size_t Offset) {
  return B.CreateConstGEP1_64(B.getInt8Ty(), Struct, Offset);
}

Value *accel::createBlockField(IRBuilder<> &B, Value *Thread, size_t Offset) {
  return createFieldAddress(B, Thread, Offset - sizeof(block_place));
}

/// An axis past z is taken as z.
static Value *axisOf(CallInst &Call, IRBuilder<> &B) {
  if (!find(Call)->HasAxes)
    return B.getInt32(0);
  Value *Axis = Call.getArgOperand(0);
  return B.CreateSelect(B.CreateICmpULT(Axis, B.getInt32(2)), Axis,
                        B.getInt32(2));
}

static LoadInst *loadAnswer(CallInst &Call, Value *Struct) {
  const PlaceFunction &Known = *find(Call);
  IRBuilder<> B(&Call);
  LoadInst *Load = B.CreateLoad(
      B.getInt64Ty(),
      B.CreateGEP(B.getInt64Ty(), createFieldAddress(B, Struct, Known.Offset),
                  axisOf(Call, B)));
  if (Known.Low != Known.High)
    Load->setMetadata(
        LLVMContext::MD_range,
        MDBuilder(Call.getContext())
            .createRange(rangeOf(Known).getLower(), rangeOf(Known).getUpper()));
  return Load;
}

static void replace(CallInst &Call, Value *Answer) {
  Call.replaceAllUsesWith(Answer);
  Call.eraseFromParent();
}

void accel::answerForThread(CallInst &Call, ArrayRef<Value *> Index,
                            Value *ThreadRank) {
  if (find(Call) == &Rank)
    return replace(Call, ThreadRank);
  IRBuilder<> B(&Call);
  Value *Axis = axisOf(Call, B);
  if (auto *Constant = dyn_cast<ConstantInt>(Axis))
    return replace(Call, Index[Constant->getZExtValue()]);
  Value *Later =
      B.CreateSelect(B.CreateICmpEQ(Axis, B.getInt32(1)), Index[1], Index[2]);
  replace(Call, B.CreateSelect(B.CreateIsNull(Axis), Index[0], Later));
}

void accel::answerForBlock(CallInst &Call, Value *Block) {
  LoadInst *Load = loadAnswer(Call, Block);
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(Call.getContext(), {}));
  replace(Call, Load);
}

static void answerFromStack(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Thread = createThreadPlace(B);
  auto Field = [&](size_t Offset) {
    return B.CreateLoad(B.getInt64Ty(), createFieldAddress(B, Thread, Offset));
  };
  if (find(Call) == &Rank) {
    Value *X = Field(offsetof(thread_place, index));
    replace(Call, B.CreateAdd(Field(offsetof(thread_place, row_rank)), X));
  } else {
    replace(Call, loadAnswer(Call, asksForThread(Call)
                                       ? Thread
                                       : createBlockField(B, Thread, 0)));
  }
}

void accel::answerFromStack(Program &P) {
  // A function that was constant for a thread now reads what loops write.
  const CallEffects Effects(P);
  SmallVector<CallInst *> Questions;
  for (Function &F : *P.M) {
    if (Effects.of(&F) & ReadsPlace && !isPlaceFunction(F)) {
      F.removeFnAttr(Attribute::Memory);
      F.removeFnAttr(Attribute::Speculatable);
    }
    for (Instruction &I : instructions(F)) {
      if (asksForPlace(I))
        Questions.push_back(cast<CallInst>(&I));
      else if (Effects.of(I) & ReadsPlace)
        cast<CallBase>(I).removeFnAttr(Attribute::Memory);
    }
  }
  for (CallInst *Call : Questions)
    ::answerFromStack(*Call);
}
