// A cryptographic generator: SHA-256 of a seed, a purpose and a counter. Each decision draws from a
// stream of its own, so that no choice reveals another, and dropping a pass changes no other's.
#ifndef RIFFLE_SUPPORT_RANDOM_H
#define RIFFLE_SUPPORT_RANDOM_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SHA256.h"

#include <string>

namespace riffle {

class Random {
public:
    Random(llvm::StringRef seed, const llvm::Twine &purpose)
        : key((seed + "\n" + purpose + "\n").str())
    {
    }

    uint64_t word()
    {
        std::string input = key + std::to_string(counter++);
        return llvm::support::endian::read64le(
            llvm::SHA256::hash(llvm::arrayRefFromStringRef(input)).data());
    }

    // Both ends are included. The ranges here are so small that the remainder's bias is nil.
    uint64_t between(uint64_t least, uint64_t most)
    {
        return least + word() % (most - least + 1);
    }

    // std::shuffle may differ from one standard library to the next.
    template <typename Items> void shuffle(Items &items)
    {
        for (size_t count = items.size(); count > 1; count--) {
            std::swap(items[count - 1], items[between(0, count - 1)]);
        }
    }

private:
    std::string key;
    uint64_t counter = 0;
};

} // namespace riffle

#endif
