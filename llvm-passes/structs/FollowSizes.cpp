// A randomized struct is longer than C's, by no round number. This finds the code that would mind.
#include "structs/FlowGraph.h"

#include "llvm/Support/MathExtras.h"

namespace riffle {
namespace {

enum SizeState : FlowGraph::State {
    ExactSize,
    InexactSize, // a multiple, or what an allocator has been asked for, which copes with any size
    SizeMask,
};

// Padding is taken to leave a struct shorter than this.
uint64_t grownSize(uint64_t size)
{
    constexpr uint64_t factor = 3;
    constexpr uint64_t slack = 64;
    return factor * size + slack;
}

std::optional<FlowGraph::State> passSize(const Flow &flow, FlowGraph::State state)
{
    if (flow.keepsValue() || flow.kind == Flow::Narrow) {
        return state;
    }
    switch (flow.kind) {
    case Flow::Managed:
    case Flow::Scale:
        return state == SizeMask ? SizeMask : InexactSize;
    case Flow::Mask:
        return SizeMask;
    default:
        return std::nullopt;
    }
}

// How the use relies on C's size, or nothing.
std::string relianceOnSize(const Use &use, FlowGraph::State state, uint64_t size,
                           uint64_t alignment)
{
    if (state == SizeMask) {
        return use.kind == Use::Mask && llvm::isPowerOf2_64(size) ? "its size makes a mask" : "";
    }
    if (state != ExactSize) {
        return "";
    }
    bool isWithinReach = size <= use.amount && use.amount < grownSize(size);
    if (use.kind == Use::Shift) {
        return "its size makes a shift";
    }
    if ((use.kind == Use::Equal && use.amount == size) ||
        (use.kind == Use::AtMost && isWithinReach)) {
        return "its size is compared with a fixed number";
    }
    // Any size is a multiple of the alignment.
    if (use.kind == Use::Dividend && size % use.amount == 0 && alignment % use.amount != 0) {
        return "its size is divided by a fixed number";
    }
    if (use.kind == Use::Divisor && isWithinReach) {
        return "a fixed number is divided by its size";
    }
    return use.kind == Use::Multiple && use.amount % size == 0
               ? "a fixed number is divided by its size"
               : "";
}

} // namespace

std::vector<Reliance> followSizes(FlowGraph &graph, const std::vector<Definition> &definitions)
{
    llvm::StringMap<uint64_t> alignments;
    for (const Definition &definition : definitions) {
        alignments[definition.tag] = definition.alignment;
    }
    std::map<std::pair<std::string, uint64_t>, std::vector<const Origin *>> sizes;
    for (const Origin *origin : graph.originsOf(Origin::Size)) {
        if (!origin->tag.empty() && origin->amount != 0) {
            sizes[{origin->tag, origin->amount}].push_back(origin);
        }
    }

    std::vector<Reliance> reliances;
    for (const auto &[size, origins] : sizes) {
        const auto &[tag, bytes] = size;
        for (const FlowGraph::Arrival &arrival : graph.search(origins, passSize)) {
            for (const Use *use : graph.usesOf(arrival.holder)) {
                std::string how = relianceOnSize(*use, arrival.state, bytes, alignments[tag]);
                if (!how.empty()) {
                    reliances.push_back(
                        {Reliance::Detected, tag, how, placeOfUse(*use, *arrival.origin)});
                }
            }
        }
    }
    return reliances;
}

} // namespace riffle
