// The stored form of the facts.
#include "structs/Facts.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

namespace json = llvm::json;

namespace riffle {
namespace {

constexpr int64_t factsVersion = 5;

} // namespace

// The JSON library finds these by their names, in the namespace of their arguments.
json::Value toJSON(const Member &member)
{
    return json::Object{{"name", member.name},      {"type", member.type},
                        {"count", member.count},    {"bits", member.isBitField},
                        {"last", member.staysLast}, {"selected", member.isSelected},
                        {"offset", member.offset},  {"target", member.target}};
}

bool fromJSON(const json::Value &value, Member &member, json::Path path)
{
    json::ObjectMapper object(value, path);
    return object && object.map("name", member.name) && object.map("type", member.type) &&
           object.map("count", member.count) && object.map("bits", member.isBitField) &&
           object.map("last", member.staysLast) && object.map("selected", member.isSelected) &&
           object.map("offset", member.offset) && object.map("target", member.target);
}

json::Value toJSON(const Definition &definition)
{
    return json::Object{{"tag", definition.tag},         {"file", definition.file},
                        {"line", definition.line},       {"size", definition.size},
                        {"union", definition.isUnion},   {"tagged", definition.hasTag},
                        {"members", definition.members}, {"alignment", definition.alignment}};
}

bool fromJSON(const json::Value &value, Definition &definition, json::Path path)
{
    json::ObjectMapper object(value, path);
    return object && object.map("tag", definition.tag) && object.map("file", definition.file) &&
           object.map("line", definition.line) && object.map("size", definition.size) &&
           object.map("union", definition.isUnion) && object.map("tagged", definition.hasTag) &&
           object.map("members", definition.members) &&
           object.map("alignment", definition.alignment);
}

json::Value toJSON(const Reliance &reliance)
{
    return json::Object{{"kind", static_cast<uint64_t>(reliance.kind)},
                        {"tag", reliance.tag},
                        {"detail", reliance.detail},
                        {"place", reliance.place},
                        {"bytes", reliance.bytes}};
}

bool fromJSON(const json::Value &value, Reliance &reliance, json::Path path)
{
    json::ObjectMapper object(value, path);
    uint64_t kind = 0;
    if (!object || !object.map("kind", kind) || kind > Reliance::Untyped) {
        return false;
    }
    reliance.kind = static_cast<Reliance::Kind>(kind);
    return object.map("tag", reliance.tag) && object.map("detail", reliance.detail) &&
           object.map("place", reliance.place) && object.map("bytes", reliance.bytes);
}

bool fromJSON(const json::Value &value, Facts &facts, json::Path path)
{
    json::ObjectMapper object(value, path);
    int64_t version = 0;
    std::string flows;
    return object && object.map("version", version) && version == factsVersion &&
           object.map("definitions", facts.definitions) &&
           object.map("reliances", facts.reliances) && object.map("flows", flows) &&
           decodeFlows(flows, facts.flows);
}

llvm::ArrayRef<Member> openingMembers(const Definition &definition)
{
    llvm::ArrayRef<Member> members = definition.members;
    return definition.isUnion || members.empty() ? members : members.take_front();
}

void writeFacts(const Facts &facts, llvm::raw_ostream &output)
{
    output << json::Value(json::Object{{"version", factsVersion},
                                       {"definitions", facts.definitions},
                                       {"reliances", facts.reliances},
                                       {"flows", encodeFlows(facts.flows)}})
           << "\n";
}

llvm::Expected<Facts> readFacts(llvm::StringRef path)
{
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer) {
        return llvm::createFileError(path, buffer.getError());
    }
    Facts all;
    std::vector<Flows> flows;
    for (llvm::line_iterator line(**buffer); !line.is_at_end(); ++line) {
        llvm::Expected<Facts> facts = json::parse<Facts>(*line);
        if (!facts) {
            llvm::consumeError(facts.takeError());
            return llvm::createFileError(
                path, line.line_number(),
                llvm::createStringError("not a scan by this version of the plugin; scan again"));
        }
        llvm::append_range(all.definitions, facts->definitions);
        llvm::append_range(all.reliances, facts->reliances);
        flows.push_back(std::move(facts->flows));
    }
    all.flows = joinFlows(std::move(flows));
    return all;
}

} // namespace riffle
