// The types of a program's state, in the terms of interfaces/metadata.h. A type's index depends
// only on the order of the requests, and its shape on nothing that randomization changes.
#ifndef RIFFLE_METADATA_TYPE_TABLE_H
#define RIFFLE_METADATA_TYPE_TABLE_H

#include "Addresses.h"
#include "DebugTypes.h"
#include "Program.h"

#include "interfaces/metadata.h"
#include "support/LateStruct.h"

#include "llvm/ADT/StringSet.h"

#include <map>
#include <vector>

namespace riffle {

struct StateMember {
    uint64_t bitOffset;
    unsigned type;
    std::string name;
};

// A member of TYPE_ENUMERATORS or TYPE_BULK.
struct Fact {
    uint32_t value;
    uint16_t digest;
    std::string name;
};

struct StateType {
    type_kind kind;
    uint64_t size;
    uint32_t value = 0;
    unsigned inner = 0;
    unsigned selector = 0;
    std::string name = {};
    std::vector<StateMember> members = {};
    uint64_t shape = 0;
    std::optional<LateStruct> late = {};
    std::vector<Fact> facts = {};
    bool isAllocated = false;
};

// Where a type was met, for error messages.
struct TypeUse {
    std::string place;
    std::string path;            // such as "table.entry"
    std::string holder;          // its name among the integers that are known to hold addresses
    bool isCopied;               // the contents of a constant are not, so anything goes
    std::string flowHolder = {}; // its name in the flows
};

class TypeTable {
public:
    explicit TypeTable(const Program &program);

    // The type of which a variable or an allocation holds one or more.
    unsigned addObject(const BareType &type, const TypeUse &use);
    unsigned addAllocation(const BareType &type, const TypeUse &use);

    // Adds a TYPE_BULK for each layout that the contents of bulk memory may have.
    void describeBulkMemory();

    const std::vector<StateType> &types() const
    {
        return table;
    }

private:
    unsigned add(const BareType &type, const TypeUse &use);
    unsigned addScalar(const BareType &type, const TypeUse &use);
    unsigned addBytes(const BareType &type);
    unsigned addPlain(const BareType &type, Held held, const TypeUse &use);
    Held heldInRecord(const BareType &type) const;
    unsigned addElement(const BareType &type, const TypeUse &use);
    unsigned addUnion(const BareType &type, const TypeUse &use);
    unsigned addStruct(const BareType &type, const TypeUse &use);
    unsigned addMember(const llvm::DIDerivedType &member, const BareType &type, const TypeUse &use);
    bool isTagged(const BareType &type) const;
    void addArms(StateType &record, const llvm::DIDerivedType &member, const BareType &type,
                 const TypeUse &use);
    unsigned addArm(const StateType &record, const Annotations::Case &when, unsigned inner,
                    const TypeUse &use);
    std::optional<int64_t> evaluate(llvm::StringRef text) const;
    unsigned intern(StateType type, llvm::StringRef identity = "");
    unsigned refuse(const TypeUse &use, const llvm::Twine &problem);

    const Program &program;
    Addresses addresses;
    llvm::StringSet<> addressHolders;
    llvm::StringSet<> refusals;
    std::vector<StateType> table;
    std::map<uint64_t, unsigned> indexByShape;
};

} // namespace riffle

#endif
