// Permutes and pads variables and constants, and keeps buffers apart from other data: they come
// last, in sections whose names make the placer give them a segment of their own.
#include "randomize/Randomize.h"

#include "llvm/IR/Constants.h"

#include <riffle/placer.h>

using namespace llvm;

namespace riffle {
namespace {

// The padding becomes the object's tail, so that no linker can part the two or collect it.
GlobalVariable *appendPadding(GlobalVariable *variable, uint64_t bytes)
{
    Module &module = *variable->getParent();
    auto *padding = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
    Constant *value = ConstantStruct::getAnon(
        {variable->getInitializer(), Constant::getNullValue(padding)}, /*Packed=*/true);
    auto *padded = new GlobalVariable(module, value->getType(), variable->isConstant(),
                                      variable->getLinkage(), value, "", variable,
                                      variable->getThreadLocalMode(), variable->getAddressSpace());
    padded->copyAttributesFrom(variable);
    padded->setAlignment(module.getDataLayout().getPreferredAlign(variable));
    padded->setComdat(variable->getComdat());
    padded->copyMetadata(variable, /*Offset=*/0);
    padded->takeName(variable);
    variable->replaceAllUsesWith(padded);
    variable->eraseFromParent();
    return padded;
}

GlobalVariable *padGlobal(GlobalVariable *variable, const Padding &padding, Random &random,
                          Statistics &statistics)
{
    const DataLayout &layout = variable->getParent()->getDataLayout();
    uint64_t bytes = padding.draw(random, layout.getTypeAllocSize(variable->getValueType()),
                                  layout.getPreferredAlign(variable).value());
    statistics["bytes of padding"] += bytes;
    return bytes == 0 ? variable : appendPadding(variable, bytes);
}

void moveToBufferSection(GlobalVariable &variable)
{
    bool isZero = variable.getInitializer()->isNullValue();
    variable.setAlignment(variable.getParent()->getDataLayout().getPreferredAlign(&variable));
    variable.setSection(
        ((isZero ? PLACER_ZERO_BUFFER_PREFIX : PLACER_BUFFER_PREFIX) + variable.getName()).str());
}

bool isWritableBuffer(const GlobalVariable *variable)
{
    return !variable->isConstant() && contentsOf(variable) != Contents::Scalars;
}

// `#pragma clang section` names a section for each kind of variable that follows it.
bool hasChosenSection(const GlobalVariable &variable)
{
    return variable.hasSection() || variable.hasImplicitSection();
}

std::vector<GlobalVariable *> movableGlobals(Module &module, Statistics &statistics)
{
    std::vector<GlobalVariable *> movable;
    for (GlobalVariable &variable : module.globals()) {
        if (variable.isDeclarationForLinker() || variable.getName().starts_with("llvm.") ||
            variable.getSection() == "llvm.metadata") {
            continue;
        }
        if (hasChosenSection(variable) || variable.isThreadLocal() || variable.hasCommonLinkage()) {
            statistics["objects left alone: common, thread-local or in a named section"]++;
        } else {
            movable.push_back(&variable);
        }
    }
    return movable;
}

} // namespace

void randomizeGlobals(Module &module, const Settings &settings, Statistics &statistics)
{
    std::vector<GlobalVariable *> variables = movableGlobals(module, statistics);
    Random random(settings.seed, "globals");
    random.shuffle(variables);
    llvm::partition(variables, std::not_fn(isWritableBuffer));

    for (GlobalVariable *variable : variables) {
        bool isKeptApart = isWritableBuffer(variable);
        // Constants that may be merged all share one section, and would move as one.
        variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        if (!settings.isPlaced) {
            variable = padGlobal(variable, settings.padding, random, statistics);
        }
        if (isKeptApart) {
            moveToBufferSection(*variable);
            statistics["buffers kept apart"]++;
        }
        module.removeGlobalVariable(variable);
        module.insertGlobalVariable(variable);
        statistics["objects permuted"]++;
    }
}

} // namespace riffle
