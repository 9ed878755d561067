// Puts gaps around each global that might be overrun, and lists them in a table, by which the
// loader has them closed. A gap is a global of its own in the same section, so the object keeps its
// symbol, its size and its debugging information, and no linker can part the two.
#include "bounds/Bounds.h"
#include "bounds/Names.h"

#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <riffle/placer.h>

using namespace llvm;

namespace riffle {
namespace {

// The gap after an object is as large as the object, within these limits. The widest holds a whole
// page, which needs no bounds-MMU. Constants' gaps take room in the file, and a write can't use
// them.
struct GapLimits {
    uint64_t least;
    uint64_t most;
};
constexpr GapLimits variableGaps = {256, WIDEST_GAP - LINE_BYTES};
constexpr GapLimits constantGaps = {LINE_BYTES, 1024};
constexpr uint64_t literalGap = 32;
constexpr uint64_t largestGlobal = 1UL << 30;

uint64_t sizeOf(const GlobalVariable &global)
{
    return global.getDataLayout().getTypeAllocSize(global.getValueType());
}

// C++'s tables for classes, and the optimizer's for switches, are indexed only by the compiler.
bool isCompilersOwn(const GlobalVariable &global)
{
    const StringRef prefixes[] = {"llvm.",         "__llvm",      "_ZT",      "_ZGV",
                                  "switch.table.", PLACER_PREFIX, ".bounded."};
    return !global.hasName() ||
           any_of(prefixes, [&](StringRef prefix) { return global.getName().starts_with(prefix); });
}

bool isInBufferSection(const GlobalVariable &global)
{
    return global.getSection().starts_with(PLACER_BUFFER_PREFIX) ||
           global.getSection().starts_with(PLACER_ZERO_BUFFER_PREFIX);
}

// Another file may index an array or a struct. A scalar counts only if this one lets its address
// go.
bool isSafe(const GlobalVariable &global)
{
    return (global.hasLocalLinkage() || !global.getValueType()->isAggregateType()) &&
           staysInPlace(global, ownSizeOf(global), global.getDataLayout());
}

// A section of the program's choosing is often a table, which gaps would break.
bool canHaveGaps(const GlobalVariable &global)
{
    bool isNear = global.getParent()->getCodeModel().value_or(CodeModel::Small) == CodeModel::Small;
    return (!global.hasSection() || isInBufferSection(global)) && !global.hasImplicitSection() &&
           !global.isThreadLocal() && !global.hasCommonLinkage() && global.getAddressSpace() == 0 &&
           sizeOf(global) != 0 && sizeOf(global) < (isNear ? largestGlobal : PAGE_BYTES);
}

bool isLiteral(const GlobalVariable &global)
{
    return global.hasPrivateLinkage() && global.isConstant() && !global.hasComdat() &&
           !global.getInitializer()->needsRelocation() &&
           global.getAlign().valueOrOne() <= LINE_BYTES;
}

class Fencer {
public:
    Fencer(Module &module, bool isPlaced)
        : module(module), names(module), isPlaced(isPlaced),
          field(Type::getInt32Ty(module.getContext())),
          gapField(Type::getInt16Ty(module.getContext())),
          rowType(StructType::get(field, field, field, gapField, gapField))
    {
    }

    // The linker may drop it, so its row is a section that goes with it.
    void fenceAlone(GlobalVariable &global)
    {
        GapLimits limits = global.isConstant() ? constantGaps : variableGaps;
        Constant *name = isLiteral(global) ? nullptr : names.of(global);
        uint64_t after =
            isLiteral(global) ? literalGap : std::clamp(sizeOf(global), limits.least, limits.most);
        moveToOwnSection(global);

        Align alignment =
            std::max(Align(LINE_BYTES), module.getDataLayout().getPreferredAlign(&global));
        uint64_t before = alignment <= PAGE_BYTES ? alignTo(limits.least, alignment) : 0;
        if (before != 0) {
            addGap(global, before, global.getIterator())->setAlignment(alignment);
        }
        addRow(global, before, after, name);
        if (!isPlaced) {
            emitRows(&global);
        }
    }

    // They share a section, and each one's gap is before the next.
    void fenceTogether(ArrayRef<GlobalVariable *> literals)
    {
        for (GlobalVariable *literal : literals) {
            bool isFirst = literal == literals.front();
            literal->setSection(".rodata.bounded..literals");
            if (isFirst) {
                addGap(*literal, LINE_BYTES, literal->getIterator())
                    ->setAlignment(Align(LINE_BYTES));
            }
            addRow(*literal, isFirst ? LINE_BYTES : 0, literalGap, nullptr);
        }
        if (!literals.empty()) {
            emitRows(literals.front());
        }
    }

    void finish()
    {
        if (!rows.empty()) {
            emitRows(nullptr);
        }
        appendToCompilerUsed(module, kept);
    }

private:
    struct Row {
        GlobalVariable *gap; // after it
        Constant *name;
        uint64_t size;
        uint64_t spare; // between the two
        uint64_t before;
        uint64_t after;
    };

    Module &module;
    Names names;
    bool isPlaced;
    IntegerType *field;
    IntegerType *gapField;
    StructType *rowType; // struct global_row
    std::vector<Row> rows;
    std::vector<GlobalValue *> kept;

    static void moveToOwnSection(GlobalVariable &global)
    {
        StringRef kind = global.getInitializer()->isNullValue() ? ".bss" : ".data";
        if (global.isConstant()) {
            // What is relocated is writable in the file, and the gaps must be the same.
            global.setConstant(!global.getInitializer()->needsRelocation());
            kind = global.isConstant() ? ".rodata" : ".data.rel.ro";
        }
        if (!global.hasSection()) {
            global.setAlignment(global.getDataLayout().getPreferredAlign(&global));
            global.setSection(
                (kind + ".bounded." + GlobalValue::dropLLVMManglingEscape(global.getName())).str());
        }
    }

    GlobalVariable *addGap(GlobalVariable &beside, uint64_t bytes, Module::global_iterator before)
    {
        auto *type = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
        auto *gap = new GlobalVariable(type, beside.isConstant(), GlobalValue::PrivateLinkage,
                                       Constant::getNullValue(type), ".bounded.gap");
        gap->setSection(beside.getSection());
        gap->setComdat(beside.getComdat());
        gap->setAlignment(Align(1));
        module.insertGlobalVariable(before, gap);
        kept.push_back(gap);
        return gap;
    }

    // The row finds the global by its gap, as the global's own name may come to mean another's.
    void addRow(GlobalVariable &global, uint64_t before, uint64_t leastAfter, Constant *name)
    {
        uint64_t size = sizeOf(global);
        uint64_t after = alignTo(size + leastAfter, LINE_BYTES) - size;
        GlobalVariable *gap = addGap(global, after, std::next(global.getIterator()));
        global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        kept.push_back(&global);
        rows.push_back({gap, name, ownSizeOf(global), size - ownSizeOf(global), before, after});
    }

    Constant *distance(Constant *from, Constant *to) const
    {
        Type *word = Type::getInt64Ty(module.getContext());
        return to == nullptr ? ConstantInt::get(field, 0)
                             : ConstantExpr::getTrunc(
                                   ConstantExpr::getSub(ConstantExpr::getPtrToInt(to, word),
                                                        ConstantExpr::getPtrToInt(from, word)),
                                   field);
    }

    // With no owner, these are the one table of a placed program.
    void emitRows(GlobalVariable *owner)
    {
        auto *type = ArrayType::get(rowType, rows.size());
        auto *table = new GlobalVariable(module, type, /*isConstant=*/true,
                                         GlobalValue::PrivateLinkage, nullptr, ".bounded.rows");
        std::vector<Constant *> values;
        for (const Row &row : rows) {
            Constant *at = bytesFrom(table, values.size() * sizeof(global_row));
            Constant *size = ConstantInt::get(field, row.size);
            Constant *start = ConstantExpr::getSub(distance(at, row.gap),
                                                   ConstantInt::get(field, row.size + row.spare));
            values.push_back(
                ConstantStruct::get(rowType, start, distance(at, row.name), size,
                                    ConstantInt::get(gapField, row.before),
                                    ConstantInt::get(gapField, row.spare + row.after)));
        }
        rows.clear();
        table->setInitializer(ConstantArray::get(type, values));
        table->setAlignment(Align(alignof(global_row)));
        table->setSection(GLOBALS_SECTION);
        if (owner == nullptr) {
            table->setName(GLOBALS_SYMBOL);
            table->setLinkage(GlobalValue::ExternalLinkage);
            appendToUsed(module, {table});
            return;
        }
        GlobalVariable *gap = &*std::next(owner->getIterator());
        table->setComdat(owner->getComdat());
        table->setMetadata(LLVMContext::MD_associated,
                           MDNode::get(module.getContext(), ValueAsMetadata::get(gap)));
        kept.push_back(table);
    }
};

} // namespace

void boundGlobals(Module &module, bool isPlaced, BoundsCounts &counts)
{
    std::vector<GlobalVariable *> alone;
    std::vector<GlobalVariable *> literals;
    for (GlobalVariable &global : module.globals()) {
        global.removeDeadConstantUsers();
        if (global.isDeclarationForLinker() || isCompilersOwn(global)) {
            continue;
        }
        if (isSafe(global)) {
            counts["globals proved safe"]++;
        } else if (!canHaveGaps(global)) {
            counts["globals left alone: common, thread-local, huge or in a named section"]++;
        } else {
            (isLiteral(global) && !isPlaced ? literals : alone).push_back(&global);
            counts["globals bounded"]++;
        }
    }
    Fencer fencer(module, isPlaced);
    for (GlobalVariable *global : alone) {
        fencer.fenceAlone(*global);
    }
    fencer.fenceTogether(literals);
    fencer.finish();
}

} // namespace riffle
