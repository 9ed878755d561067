/* The hashes of passwords, from /etc/shadow. */
#include "accounts.h"

#include <errno.h>
#include <paths.h>
#include <shadow.h>
#include <stdlib.h>

#define SHARED_SPACE 1024

/* Fields at the end of a line may be left out. */
static long next_number(char **rest)
{
    uint32_t number = 0;
    const char *field = strsep(rest, ":");
    return field != NULL && __account_parse_id(field, &number) ? (long)number : -1;
}

/* `rest` is the line after its name. Returns whether the space was enough. */
static bool fill(struct spwd *entry, const char *name, char *rest, struct account_space space)
{
    entry->sp_namp = __account_copy(&space, name);
    entry->sp_pwdp = __account_copy(&space, __edited_trim(strsep(&rest, ":")));
    entry->sp_lstchg = next_number(&rest);
    entry->sp_min = next_number(&rest);
    entry->sp_max = next_number(&rest);
    entry->sp_warn = next_number(&rest);
    entry->sp_inact = next_number(&rest);
    entry->sp_expire = next_number(&rest);
    entry->sp_flag = (unsigned long)next_number(&rest);
    return entry->sp_pwdp != NULL;
}

int getspnam_r(const char *name, struct spwd *entry, char *bytes, size_t size, struct spwd **result)
{
    struct edited_file file = {.path = _PATH_SHADOW};
    *result = NULL;
    for (char *rest; (rest = __edited_next(&file)) != NULL;) {
        if (strcmp(__edited_trim(strsep(&rest, ":")), name) == 0 && rest != NULL) {
            *result = fill(entry, name, rest, (struct account_space){bytes, size}) ? entry : NULL;
            file.error = *result == NULL ? ERANGE : 0;
            break;
        }
    }
    __edited_close(&file);
    free(file.line);
    return file.error == ENOENT ? 0 : file.error;
}

struct spwd *getspnam(const char *name)
{
    static struct spwd entry;
    static char bytes[SHARED_SPACE];
    struct spwd *result = NULL;
    int earlier = errno;
    int error = getspnam_r(name, &entry, bytes, sizeof bytes, &result);
    errno = error != 0 ? error : earlier;
    return result;
}
