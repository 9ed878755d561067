// Shrinks, stores and joins flows.
#include "structs/Flows.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <cstdlib>
#include <cstring>

namespace riffle {
namespace {

// The stored form is all fields in this order, each ended by a separator.
constexpr char fieldSeparator = '\n';

template <typename Visitor> void visitFields(Holder &holder, Visitor &visit)
{
    visit(holder.name);
    visit(holder.isShared);
}

template <typename Visitor> void visitFields(Flow &flow, Visitor &visit)
{
    visit(flow.kind);
    visit(flow.from);
    visit(flow.to);
    visit(flow.other);
}

template <typename Visitor> void visitFields(Origin &origin, Visitor &visit)
{
    visit(origin.kind);
    visit(origin.holder);
    visit(origin.place);
    visit(origin.tag);
    visit(origin.amount);
    visit(origin.length);
    visit(origin.function);
}

template <typename Visitor> void visitFields(Use &use, Visitor &visit)
{
    visit(use.kind);
    visit(use.holder);
    visit(use.place);
    visit(use.name);
    visit(use.amount);
    visit(use.other);
}

template <typename Visitor> void visitFields(std::string &symbol, Visitor &visit)
{
    visit(symbol);
}

template <typename Visitor> void visitFields(Flows &flows, Visitor &visit)
{
    visit(flows.holders);
    visit(flows.flows);
    visit(flows.origins);
    visit(flows.uses);
    visit(flows.symbols);
}

struct FlowWriter {
    std::string text;

    void operator()(std::string &field)
    {
        std::replace(field.begin(), field.end(), fieldSeparator, ' ');
        text += field;
        text += fieldSeparator;
    }

    template <typename Number> void operator()(Number &field)
    {
        text += std::to_string(static_cast<uint64_t>(field));
        text += fieldSeparator;
    }

    template <typename Element> void operator()(std::vector<Element> &list)
    {
        size_t count = list.size();
        (*this)(count);
        for (Element &element : list) {
            visitFields(element, *this);
        }
    }
};

struct FlowReader {
    const char *next;
    const char *end;
    bool isIntact = true;

    const char *takeField()
    {
        const char *start = next;
        const char *separator = std::strchr(start, fieldSeparator);
        isIntact &= separator != nullptr;
        next = separator == nullptr ? start : separator + 1;
        return start;
    }

    void operator()(std::string &field)
    {
        const char *start = takeField();
        field.assign(start, next == start ? 0 : next - start - 1);
    }

    template <typename Number> void operator()(Number &field)
    {
        field = static_cast<Number>(std::strtoull(takeField(), nullptr, /*base=*/10));
    }

    template <typename Element> void operator()(std::vector<Element> &list)
    {
        size_t count = 0;
        (*this)(count);
        isIntact &= count <= static_cast<size_t>(end - next);
        list.resize(isIntact ? count : 0);
        for (Element &element : list) {
            visitFields(element, *this);
        }
    }
};

void forEachHolder(Flows &flows, llvm::function_ref<void(HolderId &)> visit)
{
    for (Flow &flow : flows.flows) {
        visit(flow.from);
        visit(flow.to);
        visit(flow.other);
    }
    for (Origin &origin : flows.origins) {
        visit(origin.holder);
        visit(origin.length);
    }
    for (Use &use : flows.uses) {
        visit(use.holder);
        visit(use.other);
    }
}

// Which holders can be reached from those in `pending`, or from those that other files see.
std::vector<bool> reachable(const Flows &flows, std::vector<HolderId> pending, bool isBackwards)
{
    std::vector<std::vector<HolderId>> next(flows.holders.size());
    for (const Flow &flow : flows.flows) {
        next[isBackwards ? flow.to : flow.from].push_back(isBackwards ? flow.from : flow.to);
    }
    for (HolderId holder = 0; holder < flows.holders.size(); holder++) {
        if (!flows.holders[holder].name.empty()) {
            pending.push_back(holder);
        }
    }
    std::vector<bool> reached(flows.holders.size());
    while (!pending.empty()) {
        HolderId holder = pending.back();
        pending.pop_back();
        if (!reached[holder]) {
            reached[holder] = true;
            llvm::append_range(pending, next[holder]);
        }
    }
    return reached;
}

} // namespace

void dropIdleFlows(Flows &flows)
{
    std::vector<HolderId> starts;
    std::vector<HolderId> ends;
    for (const Origin &origin : flows.origins) {
        starts.push_back(origin.holder);
        ends.push_back(origin.length);
    }
    std::vector<bool> isFed = reachable(flows, starts, /*isBackwards=*/false);
    llvm::erase_if(flows.uses, [&](const Use &it) { return !isFed[it.holder]; });
    for (const Use &use : flows.uses) {
        ends.insert(ends.end(), {use.holder, use.other});
    }
    for (const Flow &flow : flows.flows) {
        ends.push_back(flow.other);
    }
    std::vector<bool> isUsed = reachable(flows, ends, /*isBackwards=*/true);
    llvm::erase_if(flows.flows, [&](const Flow &it) { return !isFed[it.from] || !isUsed[it.to]; });
    llvm::erase_if(flows.origins, [&](const Origin &it) { return !isUsed[it.holder]; });

    std::vector<Holder> kept(1);
    std::vector<HolderId> numbers(flows.holders.size(), noHolder);
    forEachHolder(flows, [&](HolderId &holder) {
        if (holder != noHolder && numbers[holder] == noHolder) {
            numbers[holder] = kept.size();
            kept.push_back(flows.holders[holder]);
        }
        holder = numbers[holder];
    });
    flows.holders = std::move(kept);
}

std::string encodeFlows(Flows flows)
{
    FlowWriter writer;
    visitFields(flows, writer);
    return std::move(writer.text);
}

bool decodeFlows(const std::string &text, Flows &flows)
{
    FlowReader reader{text.c_str(), text.c_str() + text.size()};
    visitFields(flows, reader);
    forEachHolder(flows, [&](HolderId &it) { reader.isIntact &= it < flows.holders.size(); });
    return reader.isIntact;
}

Flows joinFlows(std::vector<Flows> files)
{
    Flows all;
    llvm::StringMap<HolderId> byName;
    for (Flows &file : files) {
        std::vector<HolderId> numbers{noHolder};
        for (size_t i = 1; i < file.holders.size(); i++) {
            Holder &holder = file.holders[i];
            HolderId number = all.holders.size();
            if (!holder.name.empty()) {
                number = byName.try_emplace(holder.name, number).first->second;
            }
            if (number == all.holders.size()) {
                all.holders.push_back(std::move(holder));
            }
            numbers.push_back(number);
        }
        forEachHolder(file, [&](HolderId &holder) { holder = numbers[holder]; });
        llvm::append_range(all.flows, file.flows);
        llvm::append_range(all.origins, file.origins);
        llvm::append_range(all.uses, file.uses);
        llvm::append_range(all.symbols, file.symbols);
    }
    return all;
}

} // namespace riffle
