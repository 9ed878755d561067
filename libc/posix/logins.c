/* The records of logins. As on Linux, they are kept only in files that somebody has made. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>
#include <utmp.h>

#define RECORD_BYTES ((off_t)sizeof(struct utmpx))

_Static_assert(sizeof(struct utmpx) == 384, "as on Linux");

typedef bool matcher(const struct utmpx *record, const struct utmpx *wanted);

static char chosen_path[PATH_MAX];
static off_t position;
static struct utmpx result;

static int open_records(int access)
{
    return open(chosen_path[0] != '\0' ? chosen_path : _PATH_UTMPX, access | O_CLOEXEC);
}

static bool is_of_a_process(const struct utmpx *record)
{
    return record->ut_type >= INIT_PROCESS && record->ut_type <= DEAD_PROCESS;
}

static bool is_any(const struct utmpx *, const struct utmpx *)
{
    return true;
}

static bool has_id(const struct utmpx *record, const struct utmpx *wanted)
{
    if (!is_of_a_process(wanted)) {
        return record->ut_type == wanted->ut_type;
    }
    return is_of_a_process(record) &&
           strncmp(record->ut_id, wanted->ut_id, sizeof record->ut_id) == 0;
}

static bool has_line(const struct utmpx *record, const struct utmpx *wanted)
{
    return (record->ut_type == LOGIN_PROCESS || record->ut_type == USER_PROCESS) &&
           strncmp(record->ut_line, wanted->ut_line, sizeof record->ut_line) == 0;
}

/* Leaves `position` after the record that it finds, or else after the last whole one. */
static bool search(int file, matcher *matches, const struct utmpx *wanted)
{
    struct utmpx record;
    while (pread(file, &record, sizeof record, position) == RECORD_BYTES) {
        position += RECORD_BYTES;
        if (matches(&record, wanted)) {
            result = record;
            return true;
        }
    }
    return false;
}

static struct utmpx *find(matcher *matches, const struct utmpx *wanted)
{
    int file = open_records(O_RDONLY);
    if (file < 0) {
        return NULL;
    }
    bool is_found = search(file, matches, wanted);
    close(file);
    return is_found ? &result : NULL;
}

int utmpxname(const char *path)
{
    if (strlen(path) >= sizeof chosen_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    strlcpy(chosen_path, path, sizeof chosen_path);
    position = 0;
    return 0;
}

void setutxent(void)
{
    position = 0;
}

void endutxent(void)
{
    position = 0;
}

struct utmpx *getutxent(void)
{
    return find(is_any, NULL);
}

struct utmpx *getutxid(const struct utmpx *wanted)
{
    return find(has_id, wanted);
}

struct utmpx *getutxline(const struct utmpx *wanted)
{
    return find(has_line, wanted);
}

/* Nothing is locked, since any reader could then hold a login up. An append is whole by itself. */
static bool append(int file, const struct utmpx *record)
{
    return fcntl(file, F_SETFL, O_APPEND) == 0 &&
           write(file, record, sizeof *record) == RECORD_BYTES;
}

struct utmpx *pututxline(const struct utmpx *given)
{
    const struct utmpx record = *given; /* it may be `result` */
    int file = open_records(O_RDWR);
    if (file < 0) {
        return NULL;
    }
    position = 0;
    bool is_written =
        search(file, has_id, &record)
            ? pwrite(file, &record, sizeof record, position - RECORD_BYTES) == RECORD_BYTES
            : append(file, &record);
    close(file);
    result = record;
    return is_written ? &result : NULL;
}

void updwtmpx(const char *path, const struct utmpx *record)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)append(file, record);
        close(file);
    }
}

extern __typeof(utmpxname) utmpname __attribute__((alias("utmpxname")));
extern __typeof(setutxent) setutent __attribute__((alias("setutxent")));
extern __typeof(endutxent) endutent __attribute__((alias("endutxent")));
extern __typeof(getutxent) getutent __attribute__((alias("getutxent")));
extern __typeof(getutxid) getutid __attribute__((alias("getutxid")));
extern __typeof(getutxline) getutline __attribute__((alias("getutxline")));
extern __typeof(pututxline) pututline __attribute__((alias("pututxline")));
extern __typeof(updwtmpx) updwtmp __attribute__((alias("updwtmpx")));
