#include "structs/FlowGraph.h"

namespace riffle {

FlowGraph::FlowGraph(const Flows &flows)
    : flows(flows), outgoing(flows.holders.size()), incoming(flows.holders.size()),
      uses(flows.holders.size()), measured(flows.holders.size()),
      lastSearch(flows.holders.size() * stateCount)
{
    for (const Flow &flow : flows.flows) {
        index(flow);
    }
    for (const std::string &symbol : flows.symbols) {
        symbols.insert(symbol);
    }
    for (const Use &use : flows.uses) {
        if (!use.isOutside() || !defines(use.name)) {
            uses[use.holder].push_back(&use);
        }
    }
    auto anyFlow = [](const Flow &, State state) { return std::optional(state); };
    for (const Arrival &arrival : search(originsOf(Origin::Size), anyFlow)) {
        measured[arrival.holder] = true;
    }
}

void FlowGraph::addFlow(Flow flow)
{
    index(addedFlows.emplace_back(flow));
}

void FlowGraph::index(const Flow &flow)
{
    outgoing[flow.from].push_back(&flow);
    incoming[flow.to].push_back(&flow);
}

void FlowGraph::addUse(Use use)
{
    const Use &kept = addedUses.emplace_back(std::move(use));
    uses[kept.holder].push_back(&kept);
}

std::vector<const Origin *> FlowGraph::originsOf(Origin::Kind kind) const
{
    std::vector<const Origin *> found;
    for (const Origin &origin : flows.origins) {
        if (origin.kind == kind) {
            found.push_back(&origin);
        }
    }
    return found;
}

std::vector<FlowGraph::Arrival> FlowGraph::search(llvm::ArrayRef<const Origin *> origins, Rule rule)
{
    std::vector<Arrival> arrivals;
    searchCount++;
    auto arrive = [&](Arrival arrival) {
        unsigned &last = lastSearch[arrival.holder * stateCount + arrival.state];
        if (last != searchCount) {
            last = searchCount;
            arrivals.push_back(arrival);
        }
    };
    for (const Origin *origin : origins) {
        arrive({origin->holder, 0, origin});
    }
    for (size_t next = 0; next < arrivals.size(); next++) {
        Arrival from = arrivals[next];
        for (const Flow *flow : outgoing[from.holder]) {
            if (std::optional<State> state = rule(*flow, from.state)) {
                arrive({flow->to, *state, from.origin});
            }
        }
    }
    return arrivals;
}

std::string placeOfUse(const Use &use, const Origin &origin)
{
    return use.place == origin.place ? use.place : use.place + ", from " + origin.place;
}

} // namespace riffle
