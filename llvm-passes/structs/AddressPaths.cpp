#include "structs/AddressPaths.h"

namespace riffle {

AddressPaths::AddressPaths(FlowGraph &graph) : graph(graph)
{
    std::map<HolderId, std::vector<const Flow *>> argumentsByParameter;
    for (const Flow &flow : graph.flows.flows) {
        if (flow.kind == Flow::Argument && !graph.flows.holders[flow.to].isShared &&
            llvm::any_of(graph.flowsInto(flow.other), std::mem_fn(&Flow::isReturn))) {
            argumentsByParameter[flow.to].push_back(&flow);
        }
    }
    // A wrapper returns its argument once the function that it wraps is known to.
    for (bool isAnyNew = true; std::exchange(isAnyNew, false);) {
        for (auto &[parameter, arguments] : argumentsByParameter) {
            if (arguments.empty() || !isReturned(*arguments.front())) {
                continue;
            }
            for (const Flow *argument : std::exchange(arguments, {})) {
                graph.addFlow({Flow::Copy, argument->from, argument->other});
            }
            isAnyNew = true;
        }
    }
}

bool AddressPaths::isReturned(const Flow &argument)
{
    HolderId result =
        (*llvm::find_if(graph.flowsInto(argument.other), std::mem_fn(&Flow::isReturn)))->from;
    auto staysInFunction = [&](const Flow &flow, FlowGraph::State) {
        bool stays = flow.kind != Flow::Argument && pass(flow, InCall).value_or(0) & InCall;
        return stays ? std::optional<FlowGraph::State>(0) : std::nullopt;
    };
    Origin start{Origin::Address, argument.to, ""};
    return llvm::any_of(graph.search(&start, staysInFunction),
                        [&](const FlowGraph::Arrival &it) { return it.holder == result; });
}

std::optional<FlowGraph::State> AddressPaths::pass(const Flow &flow, FlowGraph::State state) const
{
    if (flow.kind == Flow::Managed) {
        state |= Freed;
    } else if (flow.kind == Flow::Argument) {
        state |= InCall;
    } else if (flow.isReturn() && !(state & InCall)) {
        state |= Shared;
    } else if (flow.kind == Flow::Step && graph.followsLayout(flow.other)) {
        state |= Stepped;
    } else if (flow.kind != Flow::Copy && flow.kind != Flow::Bits) {
        return std::nullopt;
    }
    if (!graph.flows.holders[flow.to].isShared) {
        return state;
    }
    // What an allocator keeps is no longer a struct.
    if (state & Freed) {
        return std::nullopt;
    }
    return (state | Shared) & ~InCall;
}

std::vector<FlowGraph::Arrival> AddressPaths::search(llvm::ArrayRef<const Origin *> origins)
{
    return graph.search(
        origins, [&](const Flow &flow, FlowGraph::State state) { return pass(flow, state); });
}

std::vector<FlowGraph::Arrival> AddressPaths::searchDirectly(llvm::ArrayRef<const Origin *> origins)
{
    return graph.search(origins, [&](const Flow &flow, FlowGraph::State state) {
        bool isDirect = (flow.kind == Flow::Copy || flow.kind == Flow::Argument) &&
                        !graph.flows.holders[flow.to].isShared;
        return isDirect ? std::optional(state) : std::nullopt;
    });
}

} // namespace riffle
