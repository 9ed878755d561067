/* The locales: each category is C or C.UTF-8, and those differ only in their encoding. */
#include "libc/musl/internal/locale_impl.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/lock.h>

#define LONGEST_SETTING sizeof "LC_MONETARY=C.UTF-8;"
#define UTF8_MOST_BYTES 4

static const char *const category_names[LC_ALL] = {
    [LC_CTYPE] = "LC_CTYPE",     [LC_NUMERIC] = "LC_NUMERIC",   [LC_TIME] = "LC_TIME",
    [LC_COLLATE] = "LC_COLLATE", [LC_MONETARY] = "LC_MONETARY", [LC_MESSAGES] = "LC_MESSAGES",
};
static const struct __locale_map utf8 = {"C.UTF-8"};
const struct __locale_t __utf8_locale = {.cat[LC_CTYPE] = &utf8};

static struct __locale_t global;
static struct __lock global_lock;

locale_t *__thread_locale(void)
{
    locale_t *locale = &_REENT->_locale;
    if (*locale == NULL) {
        *locale = &global;
    }
    return locale;
}

int __locale_mb_cur_max(void)
{
    return CURRENT_LOCALE->cat[LC_CTYPE] != NULL ? UTF8_MOST_BYTES : 1;
}

static const char *name_in_environment(int category)
{
    const char *const variables[] = {"LC_ALL", category_names[category], "LANG"};
    for (size_t index = 0; index < sizeof variables / sizeof *variables; index++) {
        const char *name = getenv(variables[index]);
        if (name != NULL && name[0] != '\0') {
            return name;
        }
    }
    return "C";
}

static bool is_named(const char *name, const char *known)
{
    size_t length = strlen(known);
    return strncasecmp(name, known, length) == 0 && (name[length] == '\0' || name[length] == ';');
}

/* `name` may be a list of settings, as `describe` writes it. */
static bool set_category(struct __locale_t *locale, int category, const char *name)
{
    const char *setting = strstr(name, category_names[category]);
    if (setting != NULL && setting[strlen(category_names[category])] == '=') {
        name = strchr(setting, '=') + 1;
    } else if (name[0] == '\0') {
        name = name_in_environment(category);
    }
    bool is_utf8 = is_named(name, "C.UTF-8") || is_named(name, "C.utf8");
    locale->cat[category] = is_utf8 ? &utf8 : NULL;
    return is_utf8 || is_named(name, "C") || is_named(name, "POSIX");
}

/* Changes all of the categories in `mask`, or none. */
static bool set_categories(struct __locale_t *locale, int mask, const char *name)
{
    struct __locale_t changed = *locale;
    for (int category = 0; category < LC_ALL; category++) {
        if ((mask & 1 << category) && !set_category(&changed, category, name)) {
            errno = ENOENT;
            return false;
        }
    }
    *locale = changed;
    return true;
}

static const char *name_of(const struct __locale_t *locale, int category)
{
    return locale->cat[category] != NULL ? utf8.name : "C";
}

static const char *describe(const struct __locale_t *locale, int category)
{
    static char settings[LC_ALL * LONGEST_SETTING];
    bool is_mixed = false;
    for (int other = 0; category == LC_ALL && other < LC_ALL; other++) {
        is_mixed |= locale->cat[other] != locale->cat[0];
    }
    if (!is_mixed) {
        return name_of(locale, category == LC_ALL ? 0 : category);
    }
    char *end = settings;
    for (int each = 0; each < LC_ALL; each++) {
        end = stpcpy(stpcpy(end, each > 0 ? ";" : ""), category_names[each]);
        end = stpcpy(stpcpy(end, "="), name_of(locale, each));
    }
    return settings;
}

char *setlocale(int category, const char *name)
{
    if (category < 0 || category > LC_ALL) {
        errno = EINVAL;
        return NULL;
    }
    __lock_acquire(global_lock);
    int mask = category == LC_ALL ? LC_ALL_MASK : 1 << category;
    bool is_set = name == NULL || set_categories(&global, mask, name);
    const char *result = is_set ? describe(&global, category) : NULL;
    __lock_release(global_lock);
    return (char *)result;
}

const char *getlocalename_l(int category, locale_t locale)
{
    if (category < 0 || category > LC_ALL) {
        return NULL;
    }
    return describe(locale == LC_GLOBAL_LOCALE ? &global : locale, category);
}

locale_t duplocale(locale_t locale)
{
    locale_t copy = malloc(sizeof *copy);
    if (copy != NULL) {
        *copy = locale == LC_GLOBAL_LOCALE ? global : *locale;
    }
    return copy;
}

locale_t newlocale(int mask, const char *name, locale_t base)
{
    if (name == NULL || (mask != LC_ALL_MASK && mask >> LC_ALL != 0)) {
        errno = EINVAL;
        return NULL;
    }
    struct __locale_t fresh = {0};
    if (!set_categories(base != NULL ? base : &fresh, mask, name)) {
        return NULL;
    }
    return base != NULL ? base : duplocale(&fresh);
}

void freelocale(locale_t locale)
{
    free(locale);
}

locale_t uselocale(locale_t locale)
{
    locale_t old = CURRENT_LOCALE;
    if (locale != NULL) {
        CURRENT_LOCALE = locale == LC_GLOBAL_LOCALE ? &global : locale;
    }
    return old == &global ? LC_GLOBAL_LOCALE : old;
}
