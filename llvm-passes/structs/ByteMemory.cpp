// Finds the memory that no randomized struct may be laid over. Either what is in it has C's layout,
// as after `read` or `mmap`, or it was sized for C's layout, as by `malloc(24)`.
#include "structs/FlowGraph.h"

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

    std::vector<ByteMemory> find(const std::vector<const Origin *> &foreign)
    {
        std::vector<const Origin *> blocks = graph.originsOf(Origin::Block);
        llvm::append_range(blocks, graph.originsOf(Origin::Buffer));
        spreadBack([](const Use &it) { return it.isOutside() || it.kind == Use::Bytes; });
        spreadBack([](const Use &it) { return it.kind == Use::Read || it.kind == Use::Write; });
        // A block that is copied to or from bytes holds bytes too.
        do {
            spreadFilled(foreign, blocks);
        } while (spreadBack([&](const Use &it) {
            return it.kind == Use::Copy && memory[it.other].origin != nullptr;
        }));

        // Memory that is merely of a fixed size is fine once it is carved up by structs' sizes.
        llvm::erase_if(blocks, [&](const Origin *it) { return graph.followsLayout(it->length); });
        llvm::copy_if(graph.originsOf(Origin::Number), std::back_inserter(blocks),
                      [&](const Origin *it) { return !graph.defines(it->function); });
        spread(blocks, [&](const Flow &it) {
            return it.kind == Flow::Allocated || it.kind == Flow::Sized ||
                   (it.kind == Flow::Step && graph.followsLayout(it.other));
        });
        return std::move(memory);
    }

private:
    FlowGraph &graph;
    std::vector<ByteMemory> memory;
    std::vector<const Use *> byteUses; // one that each holder leads to

    // Returns whether any holder is newly known to lead to such a use.
    bool spreadBack(llvm::function_ref<bool(const Use &)> isByteUse)
    {
        std::vector<HolderId> reached;
        auto reach = [&](HolderId holder, const Use *use) {
            if (byteUses[holder] == nullptr) {
                byteUses[holder] = use;
                reached.push_back(holder);
            }
        };
        for (HolderId holder = 0; holder < memory.size(); holder++) {
            for (const Use *use : graph.usesOf(holder)) {
                if (isByteUse(*use)) {
                    reach(holder, use);
                }
            }
        }
        for (size_t next = 0; next < reached.size(); next++) {
            for (const Flow *flow : graph.flowsInto(reached[next])) {
                if (keepsBlock(*flow)) {
                    reach(flow->from, byteUses[flow->to]);
                }
            }
        }
        return !reached.empty();
    }

    // An allocator indexes its blocks for their headers, which says nothing of what it hands out.
    void spreadFilled(std::vector<const Origin *> filled, llvm::ArrayRef<const Origin *> blocks)
    {
        std::vector<const Origin *> indexed;
        for (const Origin *block : blocks) {
            if (const Use *use = byteUses[block->holder]) {
                bool isIndexed = use->kind == Use::Read || use->kind == Use::Write;
                (isIndexed ? indexed : filled).push_back(block);
            }
        }
        spread(filled, [](const Flow &) { return false; });
        spread(indexed, [](const Flow &it) { return it.kind == Flow::Allocated; });
    }

    void spread(llvm::ArrayRef<const Origin *> origins,
                llvm::function_ref<bool(const Flow &)> stops)
    {
        auto rule = [&](const Flow &flow, FlowGraph::State wasShared) {
            bool passes = !stops(flow) && (keepsBlock(flow) || flow.kind == Flow::Past ||
                                           flow.kind == Flow::Allocated);
            FlowGraph::State isShared =
                wasShared != 0 || flow.isReturn() || graph.flows.holders[flow.to].isShared;
            return passes ? std::optional(isShared) : std::nullopt;
        };
        for (const FlowGraph::Arrival &arrival : graph.search(origins, rule)) {
            ByteMemory &known = memory[arrival.holder];
            bool isDirect = arrival.state == 0;
            if (known.origin == nullptr || (isDirect && !known.isDirect)) {
                bool isForeign = arrival.origin->kind == Origin::Foreign;
                known = {arrival.origin, isForeign ? nullptr : byteUses[arrival.origin->holder],
                         isDirect};
            }
        }
    }
};

} // namespace

std::vector<ByteMemory> findByteMemory(FlowGraph &graph, const std::vector<const Origin *> &foreign)
{
    return ByteMemoryFinder(graph).find(foreign);
}

} // namespace riffle
