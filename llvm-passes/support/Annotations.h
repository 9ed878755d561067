// What a programmer has said about a piece of state: in the source, with the macros of
// <riffle/annotations.h>, or for third-party code in a side file. Both use the same words.
#ifndef RIFFLE_SUPPORT_ANNOTATIONS_H
#define RIFFLE_SUPPORT_ANNOTATIONS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <deque>
#include <string>

namespace riffle {

inline constexpr llvm::StringLiteral annotationPrefix = "riffle.";

// The Clang plugin tags a declaration with this, then the name of an integer variable or
// `tag.member` in which that declaration stores an address.
inline constexpr llvm::StringLiteral storesAddressTag = "riffle.stores-address ";

// The typed heap has a migrate_NAME for each of these, which takes a type as well.
inline constexpr std::array<llvm::StringLiteral, 5> typedAllocators = {
    "malloc", "calloc", "realloc", "reallocarray", "aligned_alloc"};

struct Annotations {
    struct Case {
        std::string selector;
        std::string value;
    };

    bool instance = false;
    bool opaque = false;
    bool pointer = false;
    bool allocator = false;
    llvm::SmallVector<Case, 1> cases;

    // Takes words such as "opaque" or "when kind 3". False if they are no annotation.
    bool add(llvm::StringRef words);
};

// A side file opens with its version, and then has one rule a line: a subject, a glob pattern for
// its name, and an annotation.
class SideFiles {
public:
    enum class Subject : uint8_t {
        File,
        Function,
        Member,
        Variable
    };

    llvm::Error load(llvm::StringRef path);
    void apply(Subject subject, llvm::StringRef name, Annotations &annotations) const;

private:
    struct Rule {
        Subject subject;
        llvm::GlobPattern pattern;
        std::string words;
    };

    static llvm::StringRef takeLine(llvm::StringRef &rest);
    llvm::Error addRule(llvm::StringRef line);

    std::deque<std::string> texts; // the patterns refer to these
    std::deque<Rule> rules;
};

inline bool Annotations::add(llvm::StringRef words)
{
    auto [word, rest] = llvm::getToken(words);
    if (word == "when") {
        auto [selector, value] = llvm::getToken(rest);
        cases.push_back({selector.str(), value.trim().str()});
        return !cases.back().value.empty();
    }
    bool *flag = llvm::StringSwitch<bool *>(word)
                     .Case("instance", &instance)
                     .Case("opaque", &opaque)
                     .Case("pointer", &pointer)
                     .Case("allocator", &allocator)
                     .Default(nullptr);
    if (flag == nullptr || !rest.trim().empty()) {
        return false;
    }
    *flag = true;
    return true;
}

inline llvm::Error SideFiles::addRule(llvm::StringRef line)
{
    auto [word, afterWord] = llvm::getToken(line);
    auto [glob, words] = llvm::getToken(afterWord);
    auto subject = llvm::StringSwitch<std::optional<Subject>>(word)
                       .Case("file", Subject::File)
                       .Case("function", Subject::Function)
                       .Case("member", Subject::Member)
                       .Case("variable", Subject::Variable)
                       .Default(std::nullopt);
    if (!subject) {
        return llvm::createStringError("a rule starts with file, function, member or variable");
    }
    if (!Annotations().add(words)) {
        return llvm::createStringError("a rule ends with instance, opaque, pointer, allocator, or "
                                       "`when SELECTOR VALUE`");
    }
    llvm::Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(glob);
    if (!pattern) {
        return pattern.takeError();
    }
    rules.push_back({*subject, std::move(*pattern), words.str()});
    return llvm::Error::success();
}

// A line ends with LF, CRLF or CR.
inline llvm::StringRef SideFiles::takeLine(llvm::StringRef &rest)
{
    llvm::StringRef line = rest.substr(0, rest.find_first_of("\r\n"));
    rest = rest.substr(line.size());
    rest.consume_front("\r");
    rest.consume_front("\n");
    return line;
}

inline llvm::Error SideFiles::load(llvm::StringRef path)
{
    auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/true);
    if (!buffer) {
        return llvm::createFileError(path, buffer.getError());
    }
    llvm::StringRef rest = texts.emplace_back((*buffer)->getBuffer());
    rest.consume_front("\xef\xbb\xbf"); // a byte order mark
    bool hasVersion = false;
    for (size_t number = 1; !rest.empty(); number++) {
        llvm::StringRef line = takeLine(rest);
        if (line.contains('\0')) {
            return llvm::createFileError(
                path, number, llvm::createStringError("it has a NUL byte: save the file as UTF-8"));
        }
        line = line.split('#').first.trim();
        if (line.empty()) {
            continue;
        }
        auto [word, version] = llvm::getToken(line);
        if (!hasVersion && (word != "version" || version.trim() != "1")) {
            return llvm::createFileError(
                path, number, llvm::createStringError("a side file opens with `version 1`"));
        }
        if (llvm::Error error = hasVersion ? addRule(line) : llvm::Error::success()) {
            return llvm::createFileError(path, number, std::move(error));
        }
        hasVersion = true;
    }
    return llvm::Error::success();
}

inline void SideFiles::apply(Subject subject, llvm::StringRef name, Annotations &annotations) const
{
    for (const Rule &rule : rules) {
        if (rule.subject == subject && rule.pattern.match(name)) {
            annotations.add(rule.words);
        }
    }
}

} // namespace riffle

#endif
