#include "bounds/Names.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"

#include <riffle/tags.h>

using namespace llvm;

namespace riffle {
namespace {

// The optimizer adds endings such as `.i` and `.123`.
std::string plainName(StringRef symbol)
{
    std::string name = demangle(symbol.split('.').first);
    return name.substr(0, name.find('(', 1));
}

const DILocalVariable *variableOf(AllocaInst &local)
{
    SmallVector<DbgVariableIntrinsic *> intrinsics; // passes see none: all have become records
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(intrinsics, &local, &records);
    // The others are of pointers to it.
    for (DbgVariableRecord *record : records) {
        if (record->isDbgDeclare() || (record->isDbgAssign() && record->getAddress() == &local) ||
            record->getExpression()->isDeref()) {
            return record->getVariable();
        }
    }
    return nullptr;
}

} // namespace

Constant *bytesFrom(Constant *base, uint64_t offset)
{
    IRBuilder<> folder(base->getContext());
    return cast<Constant>(folder.CreateInBoundsPtrAdd(base, folder.getInt64(offset)));
}

Constant *Names::add(StringRef name)
{
    Type *byte = Type::getInt8Ty(module.getContext());
    if (draft == nullptr) {
        draft = new GlobalVariable(module, byte, /*isConstant=*/true, GlobalValue::ExternalLinkage,
                                   nullptr);
    }
    name = name.take_front(LABEL_BYTES - 1);
    auto [entry, isNew] = offsets.try_emplace(name, text.size());
    if (isNew) {
        text += name;
        text += '\0';
    }
    return bytesFrom(draft, entry->second);
}

Constant *Names::of(AllocaInst &local)
{
    std::string name = plainName(local.getName());
    std::string function = plainName(local.getFunction()->getName());
    if (const DILocalVariable *variable = variableOf(local)) {
        name = variable->getName();
        function = variable->getScope()->getSubprogram()->getName();
    } else if (!local.isStaticAlloca() || is_contained({"ref", "agg", "tmp", "retval"}, name)) {
        name.clear(); // these are Clang's words, not the programmer's
    }
    return add(LABEL_MARK + (name.empty() ? "in " : "'" + name + "' of ") + function);
}

Constant *Names::of(const GlobalVariable &global)
{
    SmallVector<DIGlobalVariableExpression *> records;
    global.getDebugInfo(records);
    bool isDescribed = !records.empty() && !records[0]->getVariable()->getName().empty();
    // In C, the symbol of a function's static variable is `function.variable`.
    return add(
        "'" +
        (isDescribed ? records[0]->getVariable()->getName().str() : demangle(global.getName())) +
        "'");
}

Names::~Names()
{
    if (draft == nullptr) {
        return;
    }
    Constant *bytes = ConstantDataArray::getString(module.getContext(), text, /*AddNull=*/false);
    auto *names = new GlobalVariable(module, bytes->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, bytes, ".bounded.names");
    names->setSection(".rodata.bounded_names");
    names->setAlignment(Align(1));
    draft->replaceAllUsesWith(names);
    draft->eraseFromParent();
}

} // namespace riffle
