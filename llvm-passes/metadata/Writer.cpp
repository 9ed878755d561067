// Encodes the metadata. It is read-only data, in which the placer relocates addresses and offsets.
#include "Writer.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace riffle {
namespace {

class Writer {
public:
    explicit Writer(const Program &program) : program(program), context(program.module.getContext())
    {
    }
    void write(const TypeTable &types, ArrayRef<StateObject> variables,
               ArrayRef<StateObject> targets);

private:
    template <typename Field> Field fit(uint64_t value, StringRef what);
    template <typename Record> Constant *bytesOf(ArrayRef<Record> records);
    uint16_t nameOffset(StringRef name);
    void encode(const StateType &type);
    Constant *encode(const StateType &record, const StateMember &member);
    Constant *encode(const StateObject &object, Constant *base);

    const Program &program;
    LLVMContext &context;
    std::vector<metadata_type> types;
    std::vector<Constant *> members;
    std::vector<uint64_t> shapes;
    std::string names = std::string(1, '\0');
    StringMap<uint16_t> nameOffsets = {{"", 0}};
    bool hasOverflowed = false;
};

template <typename Field> Field Writer::fit(uint64_t value, StringRef what)
{
    if (value >= std::numeric_limits<Field>::max() && !std::exchange(hasOverflowed, true)) {
        program.refuse("", "the state is too large for the metadata: " + what);
    }
    return Field(value);
}

template <typename Record> Constant *Writer::bytesOf(ArrayRef<Record> records)
{
    static_assert(std::has_unique_object_representations_v<Record>, "padding would be copied");
    StringRef bytes(reinterpret_cast<const char *>(records.data()),
                    records.size() * sizeof(Record));

    return ConstantDataArray::getString(context, bytes, /*AddNull=*/false);
}

uint16_t Writer::nameOffset(StringRef name)
{
    auto [entry, isNew] = nameOffsets.try_emplace(name, fit<uint16_t>(names.size(), "its names"));

    if (isNew) {
        names.append(name.begin(), name.end());
        names.push_back('\0');
    }
    return entry->second;
}

void Writer::encode(const StateType &type)
{
    bool isList = is_contained({TYPE_STRUCT, TYPE_ENUMERATORS, TYPE_BULK}, type.kind);
    size_t length = type.members.size() + type.facts.size();
    IntegerType *index = Type::getInt16Ty(context);

    shapes.push_back(type.shape);
    types.push_back({fit<uint32_t>(type.size, "a type's size"), type.value, uint8_t(type.kind),
                     uint8_t(type.isAllocated), uint16_t(isList ? members.size() : type.inner),
                     uint16_t(isList ? length : type.selector), nameOffset(type.name)});
    for (const StateMember &member : type.members) {
        members.push_back(encode(type, member));
    }
    for (const Fact &fact : type.facts) {
        members.push_back(
            ConstantStruct::getAnon({ConstantInt::get(Type::getInt32Ty(context), fact.value),
                                     ConstantInt::get(index, fact.digest),
                                     ConstantInt::get(index, nameOffset(fact.name))}));
    }
}

Constant *Writer::encode(const StateType &record, const StateMember &member)
{
    IntegerType *word = Type::getInt64Ty(context);
    IntegerType *index = Type::getInt16Ty(context);
    uint64_t bytes = fit<uint32_t>(member.bitOffset / CHAR_BIT, record.name);
    Constant *offset = ConstantInt::get(word, bytes);

    const LateStruct *late = record.late ? &*record.late : nullptr;
    if (const LateStruct::Piece *piece = late != nullptr ? late->pieceAt(bytes) : nullptr) {
        offset = ConstantExpr::getAdd(offsetOfPiece(program.module, late->text(), *piece),
                                      ConstantInt::get(word, bytes - piece->offset));
    }
    return ConstantStruct::getAnon({ConstantExpr::getTrunc(offset, Type::getInt32Ty(context)),
                                    ConstantInt::get(index, member.type),
                                    ConstantInt::get(index, nameOffset(member.name))});
}

Constant *Writer::encode(const StateObject &object, Constant *base)
{
    IntegerType *word = Type::getInt64Ty(context);
    IntegerType *half = Type::getInt32Ty(context);
    IntegerType *index = Type::getInt16Ty(context);
    Constant *distance = ConstantExpr::getSub(ConstantExpr::getPtrToInt(object.global, word),
                                              ConstantExpr::getPtrToInt(base, word));

    return ConstantStruct::getAnon(
        {ConstantInt::get(half, object.id),
         ConstantInt::get(half, object.looseId != 0 ? object.looseId : object.id),
         ConstantExpr::getTrunc(distance, half),
         ConstantInt::get(half, fit<uint32_t>(object.size, object.name)),
         ConstantInt::get(half, object.form), ConstantInt::get(index, object.type),
         ConstantInt::get(index, nameOffset(object.name))});
}

void Writer::write(const TypeTable &table, ArrayRef<StateObject> variables,
                   ArrayRef<StateObject> targets)
{
    // The migration library has a placeholder. Without that library, nothing would read this.
    auto *placeholder = cast<GlobalVariable>(
        program.module.getOrInsertGlobal(metadataSymbol, Type::getInt8Ty(context)));
    std::vector<Constant *> parts(1);

    for (const StateObject &object : concat<const StateObject>(variables, targets)) {
        parts.push_back(encode(object, placeholder));
    }
    for (const StateType &type : table.types()) {
        encode(type);
    }
    StringRef shapeBytes(reinterpret_cast<const char *>(shapes.data()),
                         shapes.size() * sizeof shapes[0]);
    uint64_t shape = xxh3_64bits(shapeBytes);
    for (const StateObject &variable : variables) {
        shape += variable.shape;
    }
    metadata header{METADATA_MAGIC,
                    METADATA_VERSION,
                    shape,
                    uint32_t(variables.size()),
                    uint32_t(targets.size()),
                    fit<uint16_t>(types.size(), "its types"),
                    fit<uint16_t>(members.size(), "its members"),
                    uint32_t(names.size())};
    parts.front() = bytesOf(ArrayRef(header));
    parts.push_back(bytesOf(ArrayRef(types)));
    append_range(parts, members);
    parts.push_back(bytesOf(ArrayRef(names.data(), names.size())));

    // It has whole pages to itself, so that it can be made unreadable.
    const DataLayout &layout = program.module.getDataLayout();
    uint64_t size = layout.getTypeAllocSize(ConstantStruct::getTypeForElements(parts, true));
    parts.push_back(Constant::getNullValue(
        ArrayType::get(Type::getInt8Ty(context), alignTo(size, METADATA_ALIGNMENT) - size)));
    if (GlobalVariable *known = program.module.getNamedGlobal("riffle_metadata_size")) {
        known->setInitializer(
            ConstantInt::get(known->getValueType(), alignTo(size, alignof(metadata))));
    }

    Constant *contents = ConstantStruct::getAnon(parts, /*Packed=*/true);
    auto *result = new GlobalVariable(program.module, contents->getType(), /*isConstant=*/true,
                                      GlobalValue::ExternalLinkage, contents);
    result->setVisibility(GlobalValue::HiddenVisibility);
    result->setAlignment(Align(METADATA_ALIGNMENT));
    result->takeName(placeholder);
    placeholder->replaceAllUsesWith(result);
    placeholder->eraseFromParent();
}

} // namespace

void writeMetadata(const Program &program, const TypeTable &types, ArrayRef<StateObject> variables,
                   ArrayRef<StateObject> targets)
{
    Writer(program).write(types, variables, targets);
}

} // namespace riffle
