// Late-bound numbers: values that the code uses as constants, but that the placer draws anew at
// each placement. Each is a symbol, and a row of a table; <riffle/placer.h> has the format.
#ifndef RIFFLE_RANDOMIZE_NUMBERS_H
#define RIFFLE_RANDOMIZE_NUMBERS_H

#include "llvm/IR/Module.h"

#include <riffle/placer.h>

namespace riffle {

struct LateNumber {
    llvm::GlobalVariable *symbol; // its address is the number
    unsigned row;

    // The operations of a debugging expression that add the number to an address.
    llvm::SmallVector<uint64_t> debugAddition() const;
};

class NumberTable {
public:
    explicit NumberTable(llvm::Module &module);

    LateNumber add(const placer_number &number);

private:
    llvm::Module &module;
    unsigned rows;
};

} // namespace riffle

#endif
