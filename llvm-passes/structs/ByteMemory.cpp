// Finds the memory that no randomized struct may be laid over. Either what is in it has C's layout,
// as after `read` or `mmap`, or it was sized for C's layout, as by `malloc(24)`.
#include "structs/FlowGraph.h"

#include "llvm/ADT/DenseMap.h"

namespace riffle {
namespace {

bool keepsBlock(const Flow &flow)
{
    return flow.keepsValue() || flow.kind == Flow::Step || flow.kind == Flow::Bits;
}

class ByteMemoryFinder {
public:
    explicit ByteMemoryFinder(FlowGraph &graph)
        : graph(graph), memory(graph.flows.holders.size()), byteUses(graph.flows.holders.size())
    {
    }

    std::vector<ByteMemory> find(std::vector<const Origin *> foreign)
    {
        std::vector<const Origin *> blocks = graph.originsOf(Origin::Block);
        llvm::append_range(blocks, graph.originsOf(Origin::Buffer));
        for (HolderId holder = 0; holder < memory.size(); holder++) {
            for (const Use *use : graph.usesOf(holder)) {
                if (use->isOutside() ||
                    llvm::is_contained({Use::Read, Use::Write, Use::Bytes}, use->kind)) {
                    spreadBack(*use);
                }
            }
        }
        do {
            std::vector<const Origin *> filled = foreign;
            llvm::copy_if(blocks, std::back_inserter(filled),
                          [&](const Origin *it) { return byteUses[it->holder] != nullptr; });
            spread(filled, /*isFilled=*/true);
        } while (spreadByCopies());

        llvm::erase_if(blocks, [&](const Origin *it) { return graph.followsLayout(it->length); });
        spread(blocks, /*isFilled=*/false);
        return std::move(memory);
    }

private:
    FlowGraph &graph;
    std::vector<ByteMemory> memory;
    std::vector<const Use *> byteUses; // one that each holder leads to

    void spreadBack(const Use &use)
    {
        std::vector<HolderId> pending{use.holder};
        while (!pending.empty()) {
            HolderId holder = pending.back();
            pending.pop_back();
            if (byteUses[holder] != nullptr) {
                continue;
            }
            byteUses[holder] = &use;
            for (const Flow *flow : graph.flowsInto(holder)) {
                if (keepsBlock(*flow)) {
                    pending.push_back(flow->from);
                }
            }
        }
    }

    // A block that is copied to or from bytes holds bytes too. Returns whether any is new.
    bool spreadByCopies()
    {
        bool isAnyNew = false;
        for (const Use &use : graph.flows.uses) {
            if (use.kind == Use::Copy && memory[use.other].origin != nullptr &&
                byteUses[use.holder] == nullptr) {
                spreadBack(use);
                isAnyNew = true;
            }
        }
        return isAnyNew;
    }

    // Memory that is merely of a fixed size is fine once it is carved up by structs' sizes.
    void spread(llvm::ArrayRef<const Origin *> origins, bool isFilled)
    {
        auto rule = [&](const Flow &flow, FlowGraph::State wasShared) {
            bool isCarved = llvm::is_contained({Flow::Allocated, Flow::Sized}, flow.kind) ||
                            (flow.kind == Flow::Step && graph.followsLayout(flow.other));
            bool passes = isCarved ? isFilled : keepsBlock(flow) || flow.kind == Flow::Past;
            FlowGraph::State isShared =
                wasShared != 0 || flow.isReturn() || graph.flows.holders[flow.to].isShared;
            return passes ? std::optional(isShared) : std::nullopt;
        };
        for (const FlowGraph::Arrival &arrival : graph.search(origins, rule)) {
            ByteMemory &known = memory[arrival.holder];
            bool isDirect = arrival.state == 0;
            if (known.origin == nullptr || (isDirect && !known.isDirect)) {
                bool isForeign = arrival.origin->kind == Origin::Foreign;
                known = {arrival.origin,
                         isFilled && !isForeign ? byteUses[arrival.origin->holder] : nullptr,
                         isDirect};
            }
        }
    }
};

} // namespace

std::vector<ByteMemory> findByteMemory(FlowGraph &graph, std::vector<const Origin *> foreign)
{
    return ByteMemoryFinder(graph).find(std::move(foreign));
}

} // namespace riffle
