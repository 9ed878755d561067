// Hands the late-bound structs of a whole program to the placer. Each gets rows in the table of
// numbers, and so does each run of them in a variable's initial data.
#include "randomize/Numbers.h"
#include "randomize/Randomize.h"
#include "support/LateStruct.h"

#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace riffle {
namespace {

struct BoundStruct {
    LateStruct late;
    unsigned row;
    std::vector<LateNumber> offsets; // of each piece

    const LateNumber &offsetOf(const LateStruct::Piece *piece) const
    {
        return offsets[piece - late.pieces.data()];
    }
};

class StructBinder {
public:
    explicit StructBinder(Module &module) : module(module), numbers(module)
    {
    }

    size_t count() const
    {
        return structs.size();
    }

    void bindSymbol(GlobalVariable &symbol)
    {
        symbol.removeDeadConstantUsers();
        if (!symbol.use_empty()) {
            const BoundStruct &bound =
                bind(symbol.getAttribute(descriptionAttribute).getValueAsString());
            symbol.replaceAllUsesWith(bound.offsetOf(bound.late.pieceAt(suffixOf(symbol))).symbol);
        }
        symbol.eraseFromParent();
    }

    // An alias leads the placer from the variable to its rows.
    void bindInitialData(GlobalVariable &variable, const MDNode &pairs)
    {
        std::vector<placer_number> runs;
        for (unsigned i = 0; i < pairs.getNumOperands(); i += 2) {
            unsigned row = bind(cast<MDString>(pairs.getOperand(i))->getString()).row;
            const auto *offsets = mdconst::extract<Constant>(pairs.getOperand(i + 1));
            for (uint64_t n = 0; n < offsets->getType()->getArrayNumElements(); n++) {
                addToRuns(runs, row,
                          offsets->getAggregateElement(n)->getUniqueInteger().getZExtValue());
            }
        }
        for (const placer_number &run : runs) {
            unsigned row = numbers.add(run).row;
            if (run.rank == 0) {
                GlobalAlias::create(GlobalValue::ExternalLinkage, PLACER_DATA_PREFIX + Twine(row),
                                    &variable)
                    ->setVisibility(GlobalValue::HiddenVisibility);
            }
        }
    }

    // Any node may lead to a type.
    void markDebugTypes()
    {
        DebugInfoFinder finder;
        finder.processModule(module);
        SetVector<MDNode *> nodes;
        nodes.insert(finder.compile_units().begin(), finder.compile_units().end());
        nodes.insert(finder.subprograms().begin(), finder.subprograms().end());
        nodes.insert(finder.types().begin(), finder.types().end());
        for (size_t next = 0; next < nodes.size(); next++) {
            for (const MDOperand &operand : nodes[next]->operands()) {
                if (auto *node = dyn_cast_or_null<MDNode>(operand)) {
                    nodes.insert(node);
                }
            }
        }
        for (MDNode *node : nodes) {
            auto *type = dyn_cast<DICompositeType>(node);
            const MDString *text = type != nullptr ? descriptionOf(type) : nullptr;
            if (text != nullptr && structs.contains(text->getString())) {
                markMembers(*type, bind(text->getString()));
            }
        }
    }

private:
    Module &module;
    NumberTable numbers;
    StringMap<BoundStruct> structs;

    const BoundStruct &bind(StringRef text)
    {
        auto [entry, isNew] = structs.try_emplace(text);
        BoundStruct &bound = entry->second;
        if (!isNew) {
            return bound;
        }
        bound.late = LateStruct::parse(text);
        placer_number row = {};
        row.kind = bound.late.isBulk != 0 ? PLACER_BULK_STRUCT : PLACER_STRUCT;
        row.start = bound.late.start;
        row.positions = bound.late.pieces.size();
        row.size = bound.late.end - bound.late.start;
        bound.row = numbers.add(row).row;
        for (const LateStruct::Piece &piece : bound.late.pieces) {
            row = {};
            row.kind = PLACER_MEMBER;
            row.start = piece.offset;
            row.step = piece.alignment;
            row.size = piece.size;
            bound.offsets.push_back(numbers.add(row));
        }
        return bound;
    }

    static void addToRuns(std::vector<placer_number> &runs, uint32_t row, uint32_t offset)
    {
        if (!runs.empty() && runs.back().size == row) {
            placer_number &run = runs.back();
            if (run.positions == 1) {
                run.step = offset - run.start;
            }
            if (offset == run.start + run.positions * run.step) {
                run.positions++;
                return;
            }
        }
        runs.push_back({PLACER_DATA, uint32_t(runs.size()), offset, 0, 1, row});
    }

    void markMembers(DICompositeType &type, const BoundStruct &bound)
    {
        constexpr unsigned elementsOperand = 4;
        SmallVector<Metadata *> elements;
        for (DINode *element : type.getElements()) {
            auto *member = dyn_cast<DIDerivedType>(element);
            elements.push_back(member != nullptr ? marked(member, bound) : element);
        }
        type.replaceOperandWith(elementsOperand, MDTuple::get(module.getContext(), elements));
    }

    DIDerivedType *marked(DIDerivedType *member, const BoundStruct &bound)
    {
        const LateStruct::Piece *piece = bound.late.pieceAt(member->getOffsetInBits() / CHAR_BIT);
        if (piece == nullptr) {
            return member;
        }
        uint64_t row = bound.offsetOf(piece).row;
        uint64_t within = member->getOffsetInBits() - piece->offset * CHAR_BIT;
        if (row >> PLACER_MEMBER_ROW_BITS != 0 || within >> PLACER_MEMBER_WITHIN_BITS != 0) {
            module.getContext().emitError(
                "'" + bound.late.tag +
                "' has too many bit-fields, or the program too many members; pin it");
        }
        uint64_t mark = (PLACER_MEMBER_MARK << PLACER_MEMBER_ROW_BITS | row)
                            << PLACER_MEMBER_WITHIN_BITS |
                        within;
        return DIDerivedType::get(
            module.getContext(), member->getTag(), member->getName(), member->getFile(),
            member->getLine(), member->getScope(), member->getBaseType(), member->getSizeInBits(),
            member->getAlignInBits(), mark, std::nullopt, std::nullopt, member->getFlags(),
            member->getExtraData(), member->getAnnotations());
    }
};

void removeGuards(Module &module)
{
    SmallVector<StringRef> parts;
    StringRef(module.getModuleInlineAsm()).split(parts, unboundGuard);
    module.setModuleInlineAsm(join(parts, ""));
}

} // namespace

bool bindStructs(Module &module, Statistics &statistics)
{
    removeGuards(module);
    StructBinder binder(module);
    for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
        if (variable.getName().starts_with(pieceSymbolPrefix)) {
            binder.bindSymbol(variable);
        } else if (const MDNode *pairs = variable.getMetadata(initialDataKind)) {
            if (!variable.isDeclarationForLinker()) {
                binder.bindInitialData(variable, *pairs);
                statistics["variables whose initial data the placer lays out"]++;
            }
        }
    }
    if (binder.count() == 0) {
        return false;
    }
    binder.markDebugTypes();
    statistics["structs left to the placer"] = binder.count();
    return true;
}

} // namespace riffle
