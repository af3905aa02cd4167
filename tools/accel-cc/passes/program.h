// SPDX-License-Identifier: MIT
// The program that the passes work on, and the steps of compile.cpp.
#ifndef ACCEL_CC_PASSES_PROGRAM_H
#define ACCEL_CC_PASSES_PROGRAM_H

#include "../../../lib/device/state.h"
#include "passes.h"
#include "pch/llvm.h"
#include <accel/sections.h>

#define QUOTE(...) #__VA_ARGS__
#define STRING(...) QUOTE(__VA_ARGS__)

namespace accel {
using namespace llvm;

/// Function attributes: the mark of a kernel, and the input it came from.
constexpr StringLiteral KernelAttribute = "accel-kernel";
constexpr StringLiteral FileAttribute = "accel-file";

struct Param {
  std::string Name;
  rvaccel_param_kind Kind = RVACCEL_PARAM_BYTES;
  uint64_t Size = 0;
  Align Alignment;
  uint64_t Offset = 0; // in the argument block
};

/// Where one argument of a kernel's function comes from.
struct Piece {
  unsigned Param = 0;
  uint64_t Offset = 0; // in the parameter
  bool IsAddress = false;
};

struct Kernel {
  Function *Source = nullptr; // until the bodies are made
  std::string Name, Symbol, File;
  bool IsWeak = false;
  bool HasOwnSymbol = true; // or else another file has the same for its own

  SmallVector<Param> Params;
  SmallVector<Piece> Pieces;
  SmallVector<uint32_t> LongDoubles;
  uint64_t ArgsSize = 0;

  /// Each is a kernel_block if it has a layout, and otherwise a kernel_row.
  struct Body {
    Function *Code = nullptr;
    std::optional<loop_layout> Layout;
  } Group, Grid;
  uint64_t UnusedVmem = 0;
};

/// What is known of the code that has no IR.
struct NativeCode {
  StringSet<> Defined, Referenced; // by the user's objects and archives
  StringSet<> Library;
  /// ACCEL_KERNEL's text for each kernel in assembly, and its file.
  SmallVector<std::pair<std::string, std::string>> Signatures;
};

struct Program {
  std::unique_ptr<Module> M;
  bool IsWhole = false; // nothing but Native will be linked with it
  unsigned Level = 0;
  NativeCode Native;
  std::vector<Kernel> Kernels;
  StringMap<std::string> VariableNames; // by symbol
  Align SharedAlignment{RVACCEL_SHARED_ALIGNMENT};

  /// Whether code that the passes cannot see may use it.
  bool isExported(const GlobalValue &G) const {
    return !G.hasLocalLinkage() &&
           (!IsWhole || Native.Referenced.contains(G.getName()) ||
            StringRef(M->getModuleInlineAsm()).contains(G.getName()));
  }
};

inline StringRef fileOf(const Function &F) {
  return F.getFnAttribute(FileAttribute).getValueAsString();
}

/// The host and the cores lay out the structs of state.h alike.
template <class T>
Constant *createConstant(Module &M, const T &Value, StringRef Name) {
  Constant *Data = ConstantDataArray::getString(
      M.getContext(), StringRef((const char *)&Value, sizeof(T)), false);
  auto *G = new GlobalVariable(M, Data->getType(), true,
                               GlobalValue::PrivateLinkage, Data, Name);
  G->setAlignment(Align(alignof(T)));
  return G;
}

// errors.cpp
[[noreturn]] void failWith(const Twine &Message);
void remark(const Twine &Message);
/// Turns LLVM's errors and crashes into messages.
void handleErrors(LLVMContext &Context);
void failIfErrors();
/// Names the file in those messages from now on.
void nowCompiling(StringRef Name);

// modules.cpp
std::unique_ptr<Module> readModule(MemoryBufferRef Buffer, unsigned Level,
                                   LLVMContext &Context);
void mergeModule(Program &P, std::unique_ptr<Module> M);
void refuseHugeInlining(const Module &M);

// inputs.cpp
void readInputs(Program &P, const passes_request &Request,
                LLVMContext &Context);
/// Returns assembly that stores the module, for readInputs() to find.
std::string embedModule(const Module &M, unsigned Level);

// signatures.cpp
void findKernels(Program &P);

// arguments.cpp
void addParam(Kernel &K, Param P);
/// Loads the arguments of the kernel's function from the argument block.
SmallVector<Value *> unpackArguments(const Kernel &K, Value *Block,
                                     IRBuilder<> &B);

// names.cpp
void nameKernels(Program &P);
/// The name by which the host finds it, if that is not just its symbol.
std::string sourceName(const GlobalVariable &G);

// shared_memory.cpp
bool isShared(const GlobalVariable &G);
void prepareSharedMemory(Program &P);
void layOutSharedMemory(Program &P);

// atomics.cpp
void lowerVmemAtomics(Module &M);

// bfloat.cpp
void fixBfloatConversions(Module &M);

// initialisers.cpp
void removeEmptyInitialisers(Module &M);
void refuseStaticConstructors(const Module &M);

// stacks.cpp
/// Gives a row function to each body that has no code yet.
void runOnStacks(Program &P);

// entries.cpp
void addEntries(Program &P);
void addVariableRecords(Program &P);

} // namespace accel

#endif
