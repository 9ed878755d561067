// The report on a program's structs. Unions are left out: they have no order to randomize.
#include "structs/Pins.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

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
        const Definition &definition = verdict.definitions.front();
        if (definition.isUnion) {
            continue;
        }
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

} // namespace riffle
