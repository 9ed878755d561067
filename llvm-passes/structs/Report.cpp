// The report on a program's structs. Unions are left out: they have no order to randomize.
#include "structs/Pins.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

namespace riffle {
namespace {

constexpr int64_t reportVersion = 1;

const char *outcomeOf(const Verdict &verdict)
{
    switch (verdict.kind) {
    case Verdict::Randomized:
        return "randomized";
    case Verdict::Trivial:
        return "trivial";
    case Verdict::Detected:
        return "pinned";
    case Verdict::Declared:
        return "format";
    }
    llvm_unreachable("a verdict of no kind");
}

} // namespace

void writeReport(const Verdicts &verdicts, llvm::raw_ostream &output)
{
    llvm::json::Object structs;
    for (const auto &[tag, verdict] : verdicts) {
        auto found = llvm::find_if(verdict.definitions, [](const auto &it) { return !it.isUnion; });
        if (found == verdict.definitions.end()) {
            continue;
        }
        const Definition &definition = *found;
        llvm::json::Object entry{
            {"outcome", outcomeOf(verdict)}, {"file", definition.file}, {"line", definition.line}};
        if (!verdict.reason.empty()) {
            entry["reason"] = verdict.reason;
        }
        if (verdict.kind == Verdict::Randomized) {
            entry["pinned_members"] = verdict.pinnedMembers;
        }
        structs[tag] = std::move(entry);
    }
    llvm::json::Value report =
        llvm::json::Object{{"version", reportVersion}, {"structs", std::move(structs)}};
    output << llvm::formatv("{0:2}\n", report);
}

llvm::Expected<Verdicts> readReport(llvm::StringRef path)
{
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer) {
        return llvm::createFileError(path, buffer.getError());
    }
    llvm::Expected<llvm::json::Value> report = llvm::json::parse((*buffer)->getBuffer());
    if (!report) {
        return llvm::createFileError(path, report.takeError());
    }
    const llvm::json::Object *top = report->getAsObject();
    const llvm::json::Object *structs = top != nullptr ? top->getObject("structs") : nullptr;
    if (structs == nullptr || top->getInteger("version") != reportVersion) {
        return llvm::createFileError(path, llvm::createStringError("not a report on structs"));
    }
    Verdicts verdicts;
    for (const auto &[tag, value] : *structs) {
        const llvm::json::Object *entry = value.getAsObject();
        std::optional<int64_t> pinned =
            entry != nullptr ? entry->getInteger("pinned_members") : std::nullopt;
        Verdict &verdict = verdicts[tag.str()];
        verdict.kind = pinned ? Verdict::Randomized : Verdict::Detected;
        verdict.pinnedMembers = pinned.value_or(0);
    }
    return verdicts;
}

} // namespace riffle
