// Where an address can go. One that is passed to a function comes back only to the same call, so
// `void *checked(void *pointer)` doesn't mix up the structs of its callers.
#ifndef RIFFLE_STRUCTS_ADDRESS_PATHS_H
#define RIFFLE_STRUCTS_ADDRESS_PATHS_H

#include "structs/FlowGraph.h"

namespace riffle {

class AddressPaths {
public:
    // The bits of an arrival's state.
    enum : FlowGraph::State {
        Shared = 1,  // it came through a shared holder, or out of a function
        Freed = 2,   // it is inside an allocator
        Stepped = 4, // by a distance that follows the layout
        InCall = 8,  // it came in as an argument
    };

    // Adds a flow to the graph for each argument that a call may return.
    explicit AddressPaths(FlowGraph &graph);

    std::vector<FlowGraph::Arrival> search(llvm::ArrayRef<const Origin *> origins);

    // Only unchanged, and through local variables and parameters.
    std::vector<FlowGraph::Arrival> searchDirectly(llvm::ArrayRef<const Origin *> origins);

private:
    FlowGraph &graph;

    std::optional<FlowGraph::State> pass(const Flow &flow, FlowGraph::State state) const;
    bool isReturned(const Flow &argument);
};

} // namespace riffle

#endif
