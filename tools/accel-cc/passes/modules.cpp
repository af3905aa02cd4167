// SPDX-License-Identifier: MIT
// Reading and checking one module of IR, and merging it into the program.
#include "backend.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"

using namespace accel;

/// Far more than any real function has, and the cores' 16 MiB of code hold.
constexpr unsigned MaxFunctionSize = 1000000;
constexpr StringLiteral NameAttribute = "accel-name";

static void checkProducer(MemoryBufferRef Buffer) {
  auto Producer = expectedToOptional(getBitcodeProducerString(Buffer));
  StringRef Version = Producer ? StringRef(*Producer) : "";
  unsigned Major;
  if (Version.consume_front("LLVM") && !Version.consumeInteger(10, Major) &&
      Major > LLVM_VERSION_MAJOR)
    failWith(Buffer.getBufferIdentifier() + " is from LLVM " + Twine(Major) +
             ", but accel-cc reads only up to LLVM " +
             Twine(LLVM_VERSION_MAJOR));
}

static void checkPlatform(StringRef Name, StringRef Target, StringRef Layout) {
  if (!Target.empty() && Triple(Target).getArch() != Triple::riscv64)
    failWith(Name + " is IR for " + Target + "; the cores are riscv64");
  auto Parsed = expectedToOptional(DataLayout::parse(Layout));
  if (!Parsed || Parsed->isBigEndian() || Parsed->getPointerSizeInBits() != 64)
    failWith(Name + " has the data layout " + Layout +
             "; the cores are little-endian, with 64-bit pointers");
}

static std::unique_ptr<Module> parse(MemoryBufferRef Buffer,
                                     LLVMContext &Context) {
  StringRef Name = Buffer.getBufferIdentifier(), Bytes = Buffer.getBuffer();
  Bytes.consume_front("\xef\xbb\xbf");
  checkProducer(Buffer);

  // The parser gives loads and stores their default alignments by the layout.
  ParserCallbacks Callbacks([&](StringRef Target, StringRef Layout) {
    checkPlatform(Name, Target, Layout);
    return targetLayout().getStringRepresentation();
  });
  SMDiagnostic Problem;
  auto M = parseIR(MemoryBufferRef(Bytes, Name), Problem, Context, Callbacks);
  if (!M) {
    if (Problem.getLineNo() > 0)
      Problem.print(nullptr, errs(), /*ShowColors=*/false);
    if (Problem.getMessage().starts_with("Invalid cast"))
      failWith(Name + " is damaged, or has an invalid cast; clang makes one " +
               "between _Float16 and __bf16, which must go through float");
    failWith(Name + " is damaged, or is not IR that LLVM " +
             Twine(LLVM_VERSION_MAJOR) + " can read: " + Problem.getMessage());
  }
  return M;
}

static void checkTarget(const Module &M, StringRef Name) {
  auto *ABI = dyn_cast_or_null<MDString>(M.getModuleFlag("target-abi"));
  if (ABI && ABI->getString() != TargetABI)
    failWith(Name + " is IR for the ABI " + ABI->getString() +
             "; the cores' is " + TargetABI);

  for (const Function &F : M) {
    if (F.isIntrinsic() && !F.use_empty() &&
        (F.getIntrinsicID() == Intrinsic::not_intrinsic ||
         (F.isTargetIntrinsic() && !F.getName().starts_with("llvm.riscv."))))
      failWith(Name + " calls " + F.getName() +
               ", which is for another target or a newer LLVM");
    if (F.getInstructionCount() > MaxFunctionSize)
      failWith(Name + ": " + F.getName() + " has " +
               Twine(F.getInstructionCount()) +
               " instructions of IR; the limit is " + Twine(MaxFunctionSize));
  }
}

/// LLVM allows such a call, but the passes would not recognise it.
static void checkCallsOf(const Function &F, StringRef File) {
  for (const Use &U : F.uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call || !Call->isCallee(&U) ||
        Call->getFunctionType() == F.getFunctionType())
      continue;
    std::string Text;
    raw_string_ostream(Text) << File << " calls " << F.getName() << " as "
                             << *Call->getFunctionType()
                             << ", but declares it as " << *F.getFunctionType();
    failWith(Text);
  }
}

/// Machine code relies on how the calling convention widens an i1 and an i32.
static void prepareDeclaration(Function &F, StringRef File) {
  if (F.getName().ltrim('_').starts_with("accel_") && !F.isVarArg())
    checkCallsOf(F, File);
  for (Argument &A : F.args()) {
    if (A.hasSExtAttr() || A.hasZExtAttr())
      continue;
    if (A.getType()->isIntegerTy(1))
      A.addAttr(Attribute::ZExt);
    else if (A.getType()->isIntegerTy(32))
      A.addAttr(Attribute::SExt);
  }
}

/// Nothing throws on the cores, and the passes know only of plain calls.
static void removeUnwinding(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  removeUnreachableBlocks(F);
  F.setPersonalityFn(nullptr);
}

static void prepareFunction(Function &F, StringRef File, unsigned Level) {
  if (F.hasPersonalityFn())
    removeUnwinding(F);
  F.addFnAttr(FileAttribute, File);
  if (F.getSection() == STRING(__ACCEL_KERNEL_SECTION)) {
    F.setSection("");
    F.addFnAttr(KernelAttribute);
  }
  if (F.hasFnAttribute(KernelAttribute) && !F.hasName())
    failWith(File + ": a kernel needs a name, not a number");
  if (!Level && !F.hasFnAttribute(Attribute::AlwaysInline) && !F.hasOptSize()) {
    F.addFnAttr(Attribute::OptimizeNone);
    F.addFnAttr(Attribute::NoInline);
  }
}

std::unique_ptr<Module> accel::readModule(MemoryBufferRef Buffer,
                                          unsigned Level,
                                          LLVMContext &Context) {
  StringRef Name = Buffer.getBufferIdentifier();
  nowCompiling(Name);
  std::unique_ptr<Module> M = parse(Buffer, Context);
  std::string Problems;
  raw_string_ostream Stream(Problems);
  if (verifyModule(*M, &Stream))
    failWith(Name + " is not valid IR: " + StringRef(Problems).rtrim());
  checkTarget(*M, Name);

  // A program is one position-independent executable, with one block of TLS.
  M->setTargetTriple(TargetTriple);
  M->setModuleIdentifier(Name);
  for (GlobalValue &G : M->global_values()) {
    if (!G.hasExternalWeakLinkage() && !G.getName().starts_with("llvm."))
      G.setDSOLocal(true);
    if (G.isThreadLocal())
      G.setThreadLocalMode(GlobalValue::LocalExecTLSModel);
  }

  SmallVector<GlobalValue *> Kernels;
  for (Function &F : *M) {
    if (F.isIntrinsic())
      continue;
    if (F.isDeclaration()) {
      prepareDeclaration(F, Name);
      continue;
    }
    prepareFunction(F, Name, Level);
    if (F.hasFnAttribute(KernelAttribute))
      Kernels.push_back(&F);
  }
  appendToCompilerUsed(*M, Kernels);
  return M;
}

static void refuseDuplicates(const Module &Old, const Module &New) {
  for (const GlobalValue &G : New.global_values()) {
    const GlobalValue *Other = Old.getNamedValue(G.getName());
    if (!Other || !G.hasExternalLinkage() || !Other->hasExternalLinkage() ||
        G.isDeclaration() || Other->isDeclaration())
      continue;
    const auto *F = dyn_cast<Function>(Other);
    StringRef Prefix = F && F->hasFnAttribute(KernelAttribute)
                           ? "two kernels are named "
                           : "duplicate symbol: ";
    failWith(Prefix + G.getName() + ", in " + (F ? fileOf(*F) : Old.getName()) +
             " and in " + New.getName());
  }
}

void accel::mergeModule(Program &P, std::unique_ptr<Module> M) {
  // Merging may change the symbols of static variables.
  for (GlobalVariable &G : M->globals())
    if (!G.isDeclaration() && !G.hasPrivateLinkage() &&
        !G.hasAppendingLinkage())
      G.addAttribute(NameAttribute, sourceName(G));

  if (P.M) {
    refuseDuplicates(*P.M, *M);
    std::string Names = (P.M->getName() + ", " + M->getName()).str();
    Linker::linkModules(*P.M, std::move(M));
    failIfErrors();
    P.M->setModuleIdentifier(Names);
    P.M->setSourceFileName(Names);
  } else {
    P.M = std::move(M);
  }

  P.VariableNames.clear();
  for (GlobalVariable &G : P.M->globals())
    if (G.hasAttribute(NameAttribute))
      P.VariableNames[G.getName()] =
          G.getAttribute(NameAttribute).getValueAsString();
}

/// With the callees that must be inlined, and at most just over the limit.
static uint64_t inlinedSize(const Function &F,
                            DenseMap<const Function *, uint64_t> &Sizes) {
  if (auto [Found, IsNew] = Sizes.try_emplace(&F); !IsNew)
    return Found->second;
  uint64_t Size = F.getInstructionCount();
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->getCalledFunction() &&
        Call->hasFnAttr(Attribute::AlwaysInline))
      Size += inlinedSize(*Call->getCalledFunction(), Sizes);
  return Sizes[&F] = std::min<uint64_t>(Size, MaxFunctionSize + 1);
}

void accel::refuseHugeInlining(const Module &M) {
  DenseMap<const Function *, uint64_t> Sizes;
  for (const Function &F : M)
    if (inlinedSize(F, Sizes) > MaxFunctionSize)
      failWith(fileOf(F) + ": " + F.getName() + " has over " +
               Twine(MaxFunctionSize) +
               " instructions of IR with its always_inline callees, which is "
               "the limit");
}
