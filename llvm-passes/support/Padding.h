// The two padding policies: `absolute:MIN:MAX` in bytes, and `relative:MIN:MAX` in percent of the
// size of what is padded. The limits are the placer's.
#ifndef RIFFLE_SUPPORT_PADDING_H
#define RIFFLE_SUPPORT_PADDING_H

#include "support/Random.h"

#include <algorithm>
#include <optional>

namespace riffle {

struct Padding {
    static constexpr const char *syntax = "relative:MIN:MAX in percent up to 1000, or "
                                          "absolute:MIN:MAX in bytes up to 65536";
    static constexpr unsigned defaultPercentage = 30;
    static constexpr unsigned maxPercentage = 1000;
    static constexpr unsigned maxBytes = 65536;
    static constexpr uint64_t maxPaddedSize = 16384;
    static constexpr uint64_t percent = 100;

    bool isAbsolute = false;
    unsigned minimum = 0;
    unsigned maximum = defaultPercentage;

    static std::optional<Padding> parse(llvm::StringRef text)
    {
        auto [kind, range] = text.split(':');
        auto [least, most] = range.split(':');
        Padding padding;
        padding.isAbsolute = kind == "absolute";
        if ((!padding.isAbsolute && kind != "relative") ||
            least.getAsInteger(10, padding.minimum) || most.getAsInteger(10, padding.maximum) ||
            padding.minimum > padding.maximum ||
            padding.maximum > (padding.isAbsolute ? maxBytes : maxPercentage)) {
            return std::nullopt;
        }
        return padding;
    }

    uint64_t least(uint64_t size) const
    {
        return minimum * scaleOf(size) / percent;
    }

    uint64_t most(uint64_t size) const
    {
        return maximum * scaleOf(size) / percent;
    }

    // A multiple of `alignment`, rounded up or down at random so that its mean is the policy's.
    // Always rounding up would double the size of a struct of pointers.
    uint64_t draw(Random &random, uint64_t size, uint64_t alignment) const
    {
        uint64_t scale = scaleOf(size);
        uint64_t hundredths = random.between(minimum * scale, maximum * scale);
        uint64_t step = alignment * percent;
        return (hundredths + random.between(0, step - 1)) / step * alignment;
    }

private:
    // Hundredths of a byte, for each unit of the policy.
    uint64_t scaleOf(uint64_t size) const
    {
        return isAbsolute ? percent : std::min(size, maxPaddedSize);
    }
};

} // namespace riffle

#endif
