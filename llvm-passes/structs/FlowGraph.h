// A whole program's flows, arranged for searches. One search takes linear time.
#ifndef RIFFLE_STRUCTS_FLOW_GRAPH_H
#define RIFFLE_STRUCTS_FLOW_GRAPH_H

#include "structs/Facts.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"

#include <deque>
#include <map>
#include <optional>

namespace riffle {

class FlowGraph {
public:
    // What has become of a value on its way. Each kind of search has its own meanings for these.
    using State = uint8_t;
    static constexpr State stateCount = 16;

    struct Arrival {
        HolderId holder;
        State state;
        const Origin *origin;
    };

    // The state after a flow, or nothing if the value doesn't get through.
    using Rule = llvm::function_ref<std::optional<State>(const Flow &, State)>;

    explicit FlowGraph(const Flows &flows);

    const Flows &flows;

    // Every holder that the origins reach, once for each state, nearest first. They start in state
    // 0.
    std::vector<Arrival> search(llvm::ArrayRef<const Origin *> origins, Rule rule);

    llvm::ArrayRef<const Flow *> flowsInto(HolderId holder) const
    {
        return incoming[holder];
    }

    llvm::ArrayRef<const Use *> usesOf(HolderId holder) const
    {
        return uses[holder];
    }

    // What follows from the facts of all files together.
    void addUse(Use use);
    void addFlow(Flow flow);

    // Whether a struct's size or a member's offset may go into the number.
    bool followsLayout(HolderId number) const
    {
        return measured[number];
    }

    bool defines(llvm::StringRef symbol) const
    {
        symbol.consume_front("__real_"); // the linker's name for a function that it wraps
        return symbols.contains(symbol);
    }

    std::vector<const Origin *> originsOf(Origin::Kind kind) const;

private:
    std::vector<std::vector<const Flow *>> outgoing;
    std::vector<std::vector<const Flow *>> incoming;
    std::vector<std::vector<const Use *>> uses;
    std::vector<bool> measured;
    llvm::StringSet<> symbols;
    std::vector<unsigned> lastSearch; // that came to each holder in each state
    unsigned searchCount = 0;
    std::deque<Flow> addedFlows;
    std::deque<Use> addedUses;

    void index(const Flow &flow);
};

// `use.c:20, from origin.c:10`
std::string placeOfUse(const Use &use, const Origin &origin);

// What the program relies on, judging by where the addresses of structs go, and their sizes.
std::vector<Reliance> followAddresses(FlowGraph &graph, const std::vector<Definition> &definitions);
std::vector<Reliance> followSizes(FlowGraph &graph, const std::vector<Definition> &definitions);

// Holders that may point at memory which is not laid out for any struct.
struct ByteMemory {
    const Origin *origin = nullptr;
    const Use *use = nullptr; // that treats it as bytes, if it is more than the origin that tells
    bool isDirect = false;    // it came through no shared holder
};
std::vector<ByteMemory> findByteMemory(FlowGraph &graph,
                                       const std::vector<const Origin *> &foreign);

} // namespace riffle

#endif
