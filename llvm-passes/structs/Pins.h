// Decides, from a whole program's facts, how much of each struct must stay where C puts it. The
// seed plays no part, so what is pinned in one build is pinned in all.
#ifndef RIFFLE_STRUCTS_PINS_H
#define RIFFLE_STRUCTS_PINS_H

#include "structs/Facts.h"

#include <map>

namespace riffle {

struct PinRequests {
    std::vector<std::string> tags;
    std::vector<std::string> folders;   // absolute
    std::vector<std::string> fileNames; // in any folder
};

struct Verdict {
    // In ascending strength.
    enum Kind : uint8_t {
        Randomized,
        Trivial,  // fewer than two members could move
        Detected, // the code relies on the layout
        Declared, // the layout is a format or an interface
    };

    Kind kind = Randomized;
    size_t pinnedMembers = 0; // of a randomized struct: how many of the first stay in place
    std::string reason;
    bool isFromVoid = false;
    bool meetsVoid = false; // a pointer to it comes from a void pointer, or becomes one
    std::vector<Definition> definitions; // different files may give one tag different members
};

using Verdicts = std::map<std::string, Verdict>;

llvm::Expected<Verdicts> decidePins(const Facts &facts, const PinRequests &requests);

// JSON: for each struct, whether it was randomized, and if not, why.
void writeReport(const Verdicts &verdicts, llvm::raw_ostream &output);

// All that a compilation needs of the verdicts: which structs move, and from which member on.
llvm::Expected<Verdicts> readReport(llvm::StringRef path);

} // namespace riffle

#endif
