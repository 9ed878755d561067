/* A locale, as libc/text/locale.c makes it and musl's files read it. There is one language. */
#ifndef MUSL_LOCALE_IMPL_H
#define MUSL_LOCALE_IMPL_H

#include <locale.h>
#include <stdlib.h>

struct __locale_map {
    const char *name;
};

/* Each category is NULL for C, and otherwise C.UTF-8. */
struct __locale_t {
    const struct __locale_map *cat[LC_ALL];
};

extern const struct __locale_t __utf8_locale;

/* Where the calling thread keeps the locale that it uses. */
locale_t *__thread_locale(void);

#define CURRENT_LOCALE (*__thread_locale())
#define UTF8_LOCALE    ((locale_t)(&__utf8_locale))

#define LCTRANS(message, category, locale) (message)
#define LCTRANS_CUR(message)               (message)

#endif
