// SPDX-License-Identifier: MIT
// Gathering a program's IR from sources, objects and archives, and learning
// what the rest of its code defines and uses.
#include "backend.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/CRC.h"

using namespace accel;
using namespace llvm::object;

#define IR_SECTION ".accel_ir"

namespace {
/// Comes before the bitcode in an object that accel-cc -c made.
struct EmbeddedHeader {
  support::ulittle32_t Version, Level, Size, Checksum;
};

/// An object of another version still has its machine code.
constexpr uint32_t EmbeddedVersion = 1;

class Reader {
public:
  Reader(Program &P, LLVMContext &Context) : P(P), Context(Context) {}
  void read(passes_input &Input);
  void extractMembers();

private:
  struct Member {
    std::unique_ptr<ObjectFile> Object;
    std::string Name;
    bool IsExtracted = false;
  };

  void merge(std::unique_ptr<Module> M, unsigned Level);
  bool mergeEmbedded(const ObjectFile &Object, StringRef Name);
  void noteSymbols(const ObjectFile &Object);
  void noteKernels(const ObjectFile &Object, StringRef Name);
  void readArchive(const Archive &Library, const passes_input &Input);
  bool isDefined(StringRef Symbol) const;

  Program &P;
  LLVMContext &Context;
  std::vector<std::unique_ptr<MemoryBuffer>> Buffers;
  std::vector<std::unique_ptr<Binary>> Archives;
  std::vector<Member> Members;
  StringMap<size_t> Providers; // the first member that defines each symbol
  std::vector<std::string> Wanted;
};
} // namespace

std::string accel::embedModule(const Module &M, unsigned Level) {
  SmallString<0> Bitcode;
  raw_svector_ostream Stream(Bitcode);
  WriteBitcodeToFile(M, Stream);

  std::string Text;
  raw_string_ostream Out(Text);
  Out << ".pushsection " IR_SECTION ",\"e\",@progbits\n.4byte "
      << EmbeddedVersion << ',' << Level << ',' << Bitcode.size() << ','
      << crc32(arrayRefFromStringRef(Bitcode)) << "\n.ascii \"";
  Out.write_escaped(Bitcode) << "\"\n.popsection\n";
  return Text;
}

static StringRef contentsOf(const ObjectFile &Object, StringRef Name) {
  for (const SectionRef &Section : Object.sections())
    if (expectedToOptional(Section.getName()) == Name)
      return expectedToOptional(Section.getContents()).value_or("");
  return "";
}

/// Calls Visit(Name, IsDefined) for each symbol that is not local.
static void forEachGlobal(const ObjectFile &Object,
                          function_ref<void(StringRef, bool)> Visit) {
  for (const SymbolRef &Symbol : Object.symbols()) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    if (auto Name = expectedToOptional(Symbol.getName());
        Name && Flags & SymbolRef::SF_Global)
      Visit(*Name, !(Flags & SymbolRef::SF_Undefined));
  }
}

void Reader::merge(std::unique_ptr<Module> M, unsigned Level) {
  for (const GlobalValue &G : M->global_values())
    if (G.isDeclaration() && !G.hasExternalWeakLinkage())
      Wanted.push_back(G.getName().str());
  P.Level = std::max(P.Level, Level);
  mergeModule(P, std::move(M));
}

bool Reader::mergeEmbedded(const ObjectFile &Object, StringRef Name) {
  StringRef Bytes = contentsOf(Object, IR_SECTION);
  if (Bytes.size() < sizeof(EmbeddedHeader))
    return false;
  const auto &Header = *reinterpret_cast<const EmbeddedHeader *>(Bytes.data());
  Bytes = Bytes.drop_front(sizeof(Header));
  // ld -r puts several modules end to end.
  if (Header.Version != EmbeddedVersion || Header.Size < Bytes.size())
    return false;
  if (crc32(arrayRefFromStringRef(Bytes)) != Header.Checksum)
    failWith(Name + " is damaged: its IR has the wrong checksum");

  // After ld -r or objcopy, the IR may no longer stand for the whole object.
  unsigned Level = std::min<unsigned>(Header.Level, 3);
  auto M = readModule(MemoryBufferRef(Bytes, Name), Level, Context);
  StringSet<> Symbols;
  bool Matches = true;
  forEachGlobal(Object, [&](StringRef Symbol, bool IsDefined) {
    const GlobalValue *G = M->getNamedValue(Symbol);
    Symbols.insert(Symbol);
    Matches &= !IsDefined || (G && !G->isDeclaration());
  });
  for (const GlobalValue &G : M->global_values())
    Matches &= G.isDeclaration() || !G.hasExternalLinkage() ||
               Symbols.contains(G.getName());
  if (Matches)
    merge(std::move(M), Level);
  return Matches;
}

void Reader::noteSymbols(const ObjectFile &Object) {
  forEachGlobal(Object, [&](StringRef Symbol, bool IsDefined) {
    (IsDefined ? P.Native.Defined : P.Native.Referenced).insert(Symbol);
    if (!IsDefined)
      Wanted.push_back(Symbol.str());
  });
}

void Reader::noteKernels(const ObjectFile &Object, StringRef Name) {
  StringMap<StringRef> Signatures;
  for (StringRef Text :
       split(contentsOf(Object, STRING(__ACCEL_SIGNATURE_SECTION)), '\0'))
    Signatures[Text.split(',').first.trim()] = Text;

  for (const SymbolRef &Symbol : Object.symbols()) {
    auto Section = expectedToOptional(Symbol.getSection());
    if (expectedToOptional(Symbol.getType()) != SymbolRef::ST_Function ||
        !Section || *Section == Object.section_end() ||
        expectedToOptional((*Section)->getName()) !=
            StringRef(STRING(__ACCEL_KERNEL_SECTION)))
      continue;
    StringRef Kernel = expectedToOptional(Symbol.getName()).value_or("");
    if (!Signatures.contains(Kernel))
      failWith(Name + " does not describe kernel " + Kernel +
               "; compile it again, with this accel-cc");
    P.Native.Signatures.emplace_back(Signatures[Kernel], Name);
  }
}

// The linker reports whatever cannot be read here.
void Reader::readArchive(const Archive &Library, const passes_input &Input) {
  if (Input.kind == PASSES_LIBRARY) {
    for (const Archive::Symbol &Symbol : Library.symbols())
      P.Native.Library.insert(Symbol.getName());
    return;
  }
  Error Problem = Error::success();
  for (const Archive::Child &Child : Library.children(Problem)) {
    auto Bytes = expectedToOptional(Child.getMemoryBufferRef());
    auto Object =
        Bytes
            ? expectedToOptional(ObjectFile::createELFObjectFile(*Bytes, true))
            : std::nullopt;
    if (!Object)
      continue;
    if (Input.kind == PASSES_NATIVE) {
      noteSymbols(**Object);
      continue;
    }
    forEachGlobal(**Object, [&](StringRef Symbol, bool IsDefined) {
      if (IsDefined)
        Providers.try_emplace(Symbol, Members.size());
    });
    Members.push_back(
        {std::move(*Object),
         (Twine(Input.name) + "(" + Bytes->getBufferIdentifier() + ")").str()});
  }
  consumeError(std::move(Problem));
}

void Reader::read(passes_input &Input) {
  auto File = MemoryBuffer::getFileOrSTDIN(
      Input.path, false, /*RequiresNullTerminator=*/Input.kind == PASSES_IR);
  if (!File)
    failWith(Twine("cannot read ") + Input.name + ": " +
             File.getError().message());
  MemoryBufferRef Buffer = *Buffers.emplace_back(std::move(*File));
  if (Input.kind == PASSES_IR) {
    merge(readModule(MemoryBufferRef(Buffer.getBuffer(), Input.name),
                     Input.level, Context),
          Input.level);
    Input.is_merged = true;
    return;
  }

  auto Contents = expectedToOptional(createBinary(Buffer));
  if (auto *Library = Contents ? dyn_cast<Archive>(Contents->get()) : nullptr) {
    readArchive(*Library, Input);
    Archives.push_back(std::move(*Contents));
  } else if (auto *Object =
                 Contents ? dyn_cast<ObjectFile>(Contents->get()) : nullptr) {
    Input.is_merged =
        Input.kind == PASSES_BINARY && mergeEmbedded(*Object, Input.name);
    if (Input.is_merged)
      return;
    noteSymbols(*Object);
    if (Input.kind == PASSES_BINARY)
      noteKernels(*Object, Input.name);
  }
}

bool Reader::isDefined(StringRef Symbol) const {
  const GlobalValue *G = P.M ? P.M->getNamedValue(Symbol) : nullptr;
  return (G && !G->isDeclaration() && !G->hasLocalLinkage()) ||
         P.Native.Defined.contains(Symbol);
}

// Takes the members that the linker would. It then finds no need for those
// that have been merged.
void Reader::extractMembers() {
  for (size_t I = 0; I < Wanted.size(); ++I) {
    auto Provider = Providers.find(Wanted[I]);
    if (Provider == Providers.end() || isDefined(Wanted[I]))
      continue;
    Member &M = Members[Provider->second];
    if (!std::exchange(M.IsExtracted, true) &&
        !mergeEmbedded(*M.Object, M.Name))
      noteSymbols(*M.Object);
  }
}

void accel::readInputs(Program &P, const passes_request &Request,
                       LLVMContext &Context) {
  Reader R(P, Context);
  for (size_t I = 0; I < Request.input_count; ++I)
    R.read(Request.inputs[I]);
  R.extractMembers();
  if (!P.M) {
    P.M = readModule(MemoryBufferRef("", Request.inputs[0].name), 0, Context);
    P.Level = 2;
  }
  nowCompiling(P.M->getName());
}
