// The names that reports give to a module's locals and globals.
#ifndef RIFFLE_BOUNDS_NAMES_H
#define RIFFLE_BOUNDS_NAMES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace riffle {

llvm::Constant *bytesFrom(llvm::Constant *base, uint64_t offset);

// They are all one constant, which is filled in when this is destroyed.
class Names {
public:
    explicit Names(llvm::Module &module) : module(module)
    {
    }
    Names(const Names &) = delete;
    Names &operator=(const Names &) = delete;
    ~Names();

    llvm::Constant *of(llvm::AllocaInst &local);
    llvm::Constant *of(const llvm::GlobalVariable &global);

private:
    llvm::Module &module;
    llvm::GlobalVariable *draft = nullptr;
    std::string text;
    llvm::StringMap<uint64_t> offsets;

    llvm::Constant *add(llvm::StringRef name);
};

} // namespace riffle

#endif
