// SPDX-License-Identifier: MIT
// Each kernel's two entries, and the records that link/ makes its notes from.
#include "../records.h"
#include "indices.h"

using namespace accel;

/// It must leave the stack empty, so it only jumps to the runtime.
static Function *createEntry(Module &M, const Kernel &K, bool IsGrid) {
  const Kernel::Body &Body = IsGrid ? K.Grid : K.Group;
  IRBuilder<> B(M.getContext());
  auto *Type = FunctionType::get(
      B.getVoidTy(), SmallVector<llvm::Type *>(4, B.getPtrTy()), false);
  Function *F = Function::Create(Type, GlobalValue::InternalLinkage,
                                 K.Symbol + (IsGrid ? ".grid" : ".entry"), M);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));

  FunctionCallee Runtime = M.getOrInsertFunction(
      (Twine("__accel_enter_") + (IsGrid ? "grid" : "group") +
       (Body.Layout ? "_as_loops" : "_on_stacks"))
          .str(),
      Type);
  Value *Args = F->getArg(0), *None = PoisonValue::get(B.getPtrTy());
  Value *Grid =
      IsGrid ? createFieldAddress(B, Args, alignTo(K.ArgsSize, 8)) : None;
  Value *Layout =
      Body.Layout ? createConstant(M, *Body.Layout, "layout") : None;
  B.CreateCall(Runtime, {Args, Body.Code, Grid, Layout})
      ->setTailCallKind(CallInst::TCK_MustTail);
  B.CreateRetVoid();
  return F;
}

namespace {
class Record {
public:
  template <class T> uint32_t add(const T &Value) {
    return addBytes(StringRef((const char *)&Value, sizeof(Value)));
  }
  uint32_t addString(const std::string &Text) {
    return addBytes(StringRef(Text.c_str(), Text.size() + 1));
  }
  template <class T> void set(size_t Offset, const T &Value) {
    memcpy(&Bytes[Offset], &Value, sizeof(Value));
  }
  /// Offsets must come in rising order.
  void setAddress(size_t Offset, const Function *F) {
    Addresses.emplace_back(Offset, F);
  }
  void write(Module &M, record_type Type) const;

private:
  uint32_t addBytes(StringRef More) {
    Bytes += More;
    return Bytes.size() - More.size();
  }

  std::string Bytes;
  SmallVector<std::pair<size_t, const Function *>> Addresses;
};
} // namespace

// IR cannot describe a section that is not loaded, so this is assembly.
void Record::write(Module &M, record_type Type) const {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << ".pushsection " NOTE_SECTION ",\"\",@note\n.balign 4\n.4byte "
      << sizeof(RECORD_OWNER) << ',' << Bytes.size() << ',' << Type
      << "\n.asciz \"" RECORD_OWNER "\"\n.balign 4\n.ascii \"";
  size_t Done = 0;
  for (auto [Offset, F] : Addresses) {
    Out.write_escaped(StringRef(Bytes).slice(Done, Offset));
    Out << "\"\n.8byte \"" << F->getName() << "\"\n.ascii \"";
    Done = Offset + sizeof(uint64_t);
  }
  Out.write_escaped(StringRef(Bytes).substr(Done));
  Out << "\"\n.balign 4\n.popsection\n";
  M.appendModuleInlineAsm(Text);
}

static void addKernelRecord(Program &P, const Kernel &K, Function *Entry,
                            Function *GridEntry) {
  kernel_record Prefix = {};
  rvaccel_kernel_note Note = {};
  constexpr size_t Start = sizeof(Prefix);
  Record R;
  R.add(Prefix);
  R.add(Note);
  for (size_t I = 0; I < K.Params.size(); ++I)
    R.add(rvaccel_param_note{});

  Note.header_size = sizeof(Note);
  Note.param_size = sizeof(rvaccel_param_note);
  Note.param_count = K.Params.size();
  Note.args_size = K.ArgsSize;
  Note.name = R.addString(K.Name) - Start;
  Note.symbol = R.addString(K.HasOwnSymbol ? K.Symbol : K.Name) - Start;
  for (const auto &[I, Param] : enumerate(K.Params))
    R.set(Start + sizeof(Note) + I * Note.param_size,
          rvaccel_param_note{uint32_t(R.addString(Param.Name) - Start),
                             Param.Kind, uint32_t(Param.Offset),
                             uint32_t(Param.Size)});
  for (uint32_t Offset : K.LongDoubles)
    if (uint32_t At = R.add(Offset); !Note.long_double_count++)
      Note.long_doubles = At - Start;
  if (const auto &Layout = K.Grid.Layout) {
    Note.flags = RVACCEL_KERNEL_ONE_STACK;
    Note.block_stack_size = loop_memory_size(&*Layout, 0);
    Note.thread_stack_size =
        loop_memory_size(&*Layout, 1) - Note.block_stack_size;
  }
  Prefix.unused_vmem = K.UnusedVmem;
  Prefix.shared_alignment = P.SharedAlignment.value();
  Prefix.is_weak = K.IsWeak;
  Prefix.file = R.addString(K.File) - Start;

  R.set(0, Prefix);
  R.set(Start, Note);
  R.setAddress(offsetof(kernel_record, group_body), K.Group.Code);
  R.setAddress(offsetof(kernel_record, grid_body), K.Grid.Code);
  R.setAddress(Start + offsetof(rvaccel_kernel_note, entry), Entry);
  R.setAddress(Start + offsetof(rvaccel_kernel_note, grid_entry), GridEntry);
  R.write(*P.M, RECORD_KERNEL);
}

void accel::addEntries(Program &P) {
  SmallVector<GlobalValue *> Entries;
  for (const Kernel &K : P.Kernels) {
    if (K.Symbol.empty() || !all_of(K.Symbol, [](unsigned char C) {
          return C >= ' ' && C != '"' && C != '\\';
        }))
      failWith(K.File + ": a kernel needs a symbol, with no quote, backslash "
                        "or control character");
    Function *Entry = createEntry(*P.M, K, false);
    Function *GridEntry = createEntry(*P.M, K, true);
    addKernelRecord(P, K, Entry, GridEntry);
    Entries.append({Entry, GridEntry});
  }
  appendToUsed(*P.M, Entries);
}

void accel::addVariableRecords(Program &P) {
  for (const GlobalValue &G : P.M->global_values()) {
    auto Name = P.VariableNames.find(G.getName());
    if (Name == P.VariableNames.end() || Name->second == G.getName())
      continue;
    Record R;
    R.addString(G.getName().str());
    R.addString(Name->second);
    R.write(*P.M, RECORD_VARIABLE);
  }
}
