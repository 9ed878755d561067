// The two ways of arranging a frame: by the build's seed, and by the placer.
#ifndef RIFFLE_RANDOMIZE_FRAMES_H
#define RIFFLE_RANDOMIZE_FRAMES_H

#include "randomize/Numbers.h"
#include "randomize/Randomize.h"

#include "llvm/Analysis/StackLifetime.h"

#include <variant>

namespace riffle {

struct Local {
    llvm::AllocaInst *original;
    std::variant<uint64_t, LateNumber> offset;
};

struct Frame {
    std::vector<Local> locals;
    uint64_t size = 0;
    llvm::Align alignment;
    bool sharesBytes = false;
};

// Locals that are never live together may share bytes, as they would have without us.
class Lifetimes {
public:
    Lifetimes(const llvm::Function &function, llvm::ArrayRef<llvm::AllocaInst *> locals);

    bool mayShareBytes(const llvm::AllocaInst *one, const llvm::AllocaInst *other) const;

private:
    std::vector<const llvm::AllocaInst *> locals;
    llvm::StackLifetime analysis;
    bool returnsTwice;
};

// At least 1, so that each local has an address of its own.
uint64_t bytesOf(const llvm::AllocaInst *local);

// Gives nothing if the frame is too large for late-bound offsets.
std::optional<Frame> arrangeLateFrame(const llvm::Function &function,
                                      llvm::ArrayRef<llvm::AllocaInst *> locals,
                                      const Padding &padding, NumberTable &numbers);

} // namespace riffle

#endif
