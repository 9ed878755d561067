// Lets exceptions pass through C in a program that is optimized as a whole. Clang marks all of C
// `nounwind`. Seeing that, the link would drop the handlers around a call of qsort whose comparison
// throws, and leave qsort without an unwind table. So the marks go, and the optimizer puts back
// those that are true.
#include "randomize/Randomize.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace riffle {

void letExceptionsThrough(Module &module)
{
    for (Function &function : module) {
        if (function.isDeclaration()) {
            continue;
        }
        function.removeFnAttr(Attribute::NoUnwind);
        for (Instruction &instruction : instructions(function)) {
            auto *call = dyn_cast<CallBase>(&instruction);
            if (call == nullptr || call->isInlineAsm()) {
                continue;
            }
            call->removeFnAttr(Attribute::NoUnwind);
        }
    }
}

} // namespace riffle
