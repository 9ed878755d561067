// What both halves of the metadata pass need to know of a module: its annotations, which reach
// the IR through its debug information, and how to report state that can't be migrated.
#ifndef RIFFLE_METADATA_PROGRAM_H
#define RIFFLE_METADATA_PROGRAM_H

#include "support/Annotations.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

namespace riffle {

// What the first half leaves for the second.
inline constexpr llvm::StringLiteral idKind = "riffle.id";     // on a global: its stable name
inline constexpr llvm::StringLiteral siteKind = "riffle.site"; // on a placeholder: a heap type
inline constexpr llvm::StringLiteral addressHoldersName = "riffle.address.holders";
inline constexpr llvm::StringLiteral flowsName = "riffle.flows";

class Program {
public:
    // Loads the side files that the command line names.
    explicit Program(llvm::Module &module);

    Annotations annotationsOf(const llvm::GlobalVariable &variable) const;
    Annotations annotationsOf(const llvm::DISubprogram &function) const;
    Annotations annotationsOf(const llvm::DICompositeType &record,
                              const llvm::DIDerivedType &member) const;
    bool isInstanceFile(llvm::StringRef path) const;

    // Whether what this call allocates belongs to one instance.
    bool allocatesForInstance(const llvm::Instruction &call) const;

    // Fails the build. `place` is a file and a line, or empty.
    void refuse(const llvm::Twine &place, const llvm::Twine &problem) const;

    llvm::Module &module;

private:
    SideFiles sideFiles;
};

void forEachTag(llvm::DINodeArray annotations, llvm::function_ref<void(llvm::StringRef)> visit);
void addTags(llvm::DINodeArray tags, Annotations &annotations);

const llvm::DIGlobalVariable *debugVariable(const llvm::GlobalVariable &variable);

// A string literal, or another constant that has contents but no identity.
bool isLiteral(const llvm::GlobalVariable &variable);

// The compiler's own variables, such as llvm.used.
bool isIntrinsic(const llvm::GlobalVariable &variable);

// Without the number that LLVM appends to keep names apart.
llvm::StringRef sourceName(const llvm::GlobalValue &value);

template <typename Node> std::string placeOf(const Node *node)
{
    return node == nullptr ? "" : (node->getFilename() + ":" + llvm::Twine(node->getLine())).str();
}

} // namespace riffle

#endif
