// What each holder of the linked program may come to hold, by the flows of support/Flows.h. This is
// Andersen's points-to analysis, in which integers and bytes carry addresses as pointers do.
#ifndef RIFFLE_METADATA_ADDRESSES_H
#define RIFFLE_METADATA_ADDRESSES_H

#include "Program.h"
#include "support/Flows.h"

#include "llvm/ADT/SparseBitVector.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace riffle {

struct Held {
    bool address = false;    // one of this component's own
    bool isComputed = false; // it has been through arithmetic, so it may lie outside its object
    bool isEncoded = false;  // it may no longer look like an address

    Held &operator|=(const Held &other);
};

class Addresses {
public:
    // Refuses a program that stores an address in bulk memory.
    explicit Addresses(const Program &program);

    Held heldBy(llvm::StringRef holder) const;

    // The holders that may point into bulk memory.
    std::vector<llvm::StringRef> holdersOfBulk() const;

private:
    struct Edge {
        Flow kind;
        unsigned to;
        unsigned from;
        unsigned other;
        llvm::StringRef place;
    };
    // The holders whose addresses it may have, and the marks of what was done to those.
    using Set = llvm::SparseBitVector<>;

    unsigned numberOf(llvm::StringRef holder);
    void read(llvm::StringRef flows);
    bool hasAddress(unsigned holder) const;
    bool include(unsigned holder, const Set &more);
    bool follow(const Edge &edge);
    void solve();

    llvm::StringMap<unsigned> numbers;
    std::vector<Edge> edges;
    std::vector<Set> sets;
    Set closed; // holders that never hold anything
};

} // namespace riffle

#endif
