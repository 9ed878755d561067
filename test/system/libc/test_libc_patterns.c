/* Regular expressions, file name patterns and command lines. */
#include "test/check.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <glob.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the expression's last group matched, or the whole if it has none. */
static const char *matched(const char *expression, int flags, const char *text)
{
    static char part[64];
    regex_t compiled;
    regmatch_t groups[4];
    CHECK_EQUAL(regcomp(&compiled, expression, flags), 0);
    bool found = regexec(&compiled, text, sizeof groups / sizeof *groups, groups, 0) == 0;
    if (found) {
        regmatch_t last = groups[compiled.re_nsub];
        strlcpy(part, text + last.rm_so, last.rm_eo - last.rm_so + 1);
    }
    regfree(&compiled);
    return found ? part : "(none)";
}

TEST(a_bracket_may_name_a_character)
{
    regex_t compiled;
    CHECK_STRING(matched("[[=d=][.].]]+", REG_EXTENDED, "ad]de"), "d]d");
    CHECK_STRING(matched("[[.-.]-[.0.]]*$", 0, "a-./0"), "-./0");
    CHECK_EQUAL(regcomp(&compiled, "[[.ab.]]", 0), REG_ECOLLATE);
    CHECK_EQUAL(regcomp(&compiled, "[[=a", 0), REG_ECOLLATE);
}

TEST(regular_expressions_take_the_longest_match)
{
    CHECK_STRING(matched("a|ab|abc", REG_EXTENDED, "xabcd"), "abc");
    CHECK_STRING(matched("([a-z]+)=([[:digit:]]{2,3})", REG_EXTENDED, "key=12345"), "123");
    CHECK_STRING(matched("\\(..\\)\\1", 0, "abcdcde"), "cd");
    CHECK_STRING(matched("^b$", 0, "a\nb"), "(none)");
    CHECK_STRING(matched("^B$", REG_NEWLINE | REG_ICASE, "a\nb"), "b");
}

TEST(regular_expressions_know_the_usual_escapes)
{
    CHECK_STRING(matched("cat\\|dog", 0, "hotdog"), "dog");
    CHECK_STRING(matched("\\<t\\w\\+", 0, "at the end"), "the");
    CHECK_STRING(matched("a.b", 0, "a\351b"), "a\351b");
}

TEST(a_bad_regular_expression_is_explained)
{
    regex_t compiled;
    char reason[64];
    CHECK_EQUAL(regcomp(&compiled, "[a", 0), REG_EBRACK);
    regerror(REG_EBRACK, &compiled, reason, sizeof reason);
    CHECK(strchr(reason, ']') != NULL);
}

TEST(fnmatch_obeys_classes_and_flags)
{
    CHECK_EQUAL(fnmatch("[[:upper:]]*.[!o]", "Main.c", 0), 0);
    CHECK_EQUAL(fnmatch("caf?*", "caf\303\251", 0), 0);
    CHECK_EQUAL(fnmatch("*.c", "a/b.c", FNM_PATHNAME), FNM_NOMATCH);
    CHECK_EQUAL(fnmatch("*", ".hidden", FNM_PERIOD), FNM_NOMATCH);
}

TEST(glob_lists_matches_in_order)
{
    CHECK_EQUAL(mkdir("folder", S_IRWXU), 0);
    CHECK(creat("folder/b.c", S_IRWXU) >= 0 && creat("folder/a.c", S_IRWXU) >= 0);
    CHECK(creat("folder/a.h", S_IRWXU) >= 0);
    glob_t found;
    CHECK_EQUAL(glob("f*/*.c", 0, NULL, &found), 0);
    CHECK_EQUAL(found.gl_pathc, 2);
    CHECK_STRING(found.gl_pathv[0], "folder/a.c");
    CHECK_STRING(found.gl_pathv[1], "folder/b.c");
    globfree(&found);
    CHECK_EQUAL(glob("*.none", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(getopt_long_finds_options_among_operands)
{
    static const struct option options[] = {{"size", required_argument, NULL, 's'}, {0}};
    char *words[] = {"program", "file", "--si=4", "-vx", "--", "-v", NULL};
    int count = sizeof words / sizeof *words - 1;
    CHECK_EQUAL(getopt_long(count, words, ":v", options, NULL), 's');
    CHECK_STRING(optarg, "4");
    CHECK_EQUAL(getopt_long(count, words, ":v", options, NULL), 'v');
    CHECK_EQUAL(getopt_long(count, words, ":v", options, NULL), '?');
    CHECK_EQUAL(getopt_long(count, words, ":v", options, NULL), -1);
    CHECK_STRING(words[optind], "file");
    CHECK_STRING(words[optind + 1], "-v");
}
