// How values move through a program, whatever the order of its statements. A holder is anything
// that can keep an address or a size without naming a struct: a variable, a member, a parameter, a
// result. `void *p = &point; write(1, p, 8);` has an origin at `p`, and a use of it.
#ifndef RIFFLE_STRUCTS_FLOWS_H
#define RIFFLE_STRUCTS_FLOWS_H

#include <cstdint>
#include <string>
#include <vector>

namespace riffle {

using HolderId = uint32_t;
constexpr HolderId noHolder = 0;

struct Holder {
    std::string name;      // the same in every file; empty if only one file can see the holder
    bool isShared = false; // unrelated values may meet in it, as in a list's `void *item`
};

struct Flow {
    enum Kind : uint8_t {
        Copy,
        Step,      // the address moves by `other`
        Past,      // the address moves to the end of a struct
        Managed,   // into an allocator
        Allocated, // out of one
        Sized,     // out of another call that was told a struct's size
        Narrow,    // to an integer that no address fits in
        Scale,     // the number is multiplied
        Mask,      // `size - 1`, `-size` or `~size`
        Bits,      // `&`, `|` or `^`, which may leave an address as it was
        Derive,    // any other arithmetic
        Argument,  // into a call whose result goes to `other`
        Return,    // out of a call
    };

    Kind kind;
    HolderId from;
    HolderId to;
    HolderId other = noHolder;

    bool isReturn() const
    {
        return kind == Return || kind == Sized;
    }

    bool keepsValue() const
    {
        return kind == Copy || kind == Argument || isReturn();
    }
};

// Where something that the scan follows enters a holder.
struct Origin {
    enum Kind : uint8_t {
        Address,       // of a struct `tag`
        MemberAddress, // of one of its scalars, which is `amount` bytes long
        Size,          // a number that follows the layout of `tag`, and is `amount` in C's
        Block,         // new memory, whose size is in `length`
        Buffer,        // memory that is declared as scalars
        Foreign,       // memory that `function` gives, unless the program defines it
        Number,        // the same as an integer, which is taken to be new memory of unknown size
    };

    Kind kind;
    HolderId holder;
    std::string place;
    std::string tag = "";
    uint64_t amount = 0;
    HolderId length = noHolder;
    std::string function = "";
};

// What the code does with whatever is in a holder.
struct Use {
    enum Kind : uint8_t {
        // Of an address.
        Cast,      // to the struct `name`
        Opening,   // its first `amount` bytes are accessed
        Read,      // as an array whose elements have `amount` bytes
        Write,     // likewise
        Step,      // by `other`, in elements of `amount` bytes
        Backwards, // by a fixed number of bytes
        Span,      // `other` bytes are filled, copied or sorted
        Copy,      // to or from `other`, or compared with it
        Bytes,     // the library's function `name` reads or writes what is there
        // It is given to the function `name`, which counts unless the program defines that.
        OutsidePointer, // as a pointer to void or to a struct
        OutsideScalars, // as a pointer to scalars, so the function follows no pointer in it
        OutsideNumber,
        // Of a size.
        Mask,
        Shift,    // it is a shift's count, or has its bits counted
        Equal,    // to `amount`
        AtMost,   // `amount`
        Dividend, // of `amount`
        Divisor,  // of `amount`
        Multiple, // `amount` is tested for being one
    };

    Kind kind;
    HolderId holder;
    std::string place;
    std::string name = "";
    uint64_t amount = 0;
    HolderId other = noHolder;

    bool isOutside() const
    {
        return kind == OutsidePointer || kind == OutsideScalars || kind == OutsideNumber;
    }
};

struct Flows {
    std::vector<Holder> holders{Holder{}}; // the first is `noHolder`
    std::vector<Flow> flows;
    std::vector<Origin> origins;
    std::vector<Use> uses;
    std::vector<std::string> symbols; // the functions and variables that are defined for all files
};

// Drops what can't matter in any program that the file is part of.
void dropIdleFlows(Flows &flows);

// The stored form. It is plain text, because every compilation reads a whole program's.
std::string encodeFlows(Flows flows);
bool decodeFlows(const std::string &text, Flows &flows);

// Joins files' flows by the names of their holders.
Flows joinFlows(std::vector<Flows> files);

inline std::string holderOfMember(const std::string &tag, const std::string &member)
{
    return tag + "." + member;
}

} // namespace riffle

#endif
