/* Makes musl's engines take a `struct engine` wherever they say FILE. */
#ifndef MUSL_ENGINE_GLUE_H
#define MUSL_ENGINE_GLUE_H

#include "engine.h"

#include <limits.h>
#include <string.h>
#include <wctype.h>

#define FILE      struct engine
#define vfprintf  __engine_print
#define vfwprintf __engine_print_wide
#define vfscanf   __engine_scan
#define vfwscanf  __engine_scan_wide
#define fprintf   __engine_print_number
#define fscanf    __engine_scan_number

/* The caller has seen to these. */
#define FLOCK(engine)
#define FUNLOCK(engine)
#define fwide(engine, orientation)
#define __towrite(engine) 0

#undef ferror
#undef getwc
#define ferror(engine)            ((engine)->flags & F_ERR)
#define fputwc(character, engine) (engine)->write_wide(engine, character)
#define __toread(engine)          ((engine)->rpos = (engine)->rend = (engine)->buf)
#define getwc                     take_wide
#define ungetwc                   return_wide

/* The N of a leading "N$", or zero. */
#define POSITION(text)                                                                             \
    ((text)[0] - '1' >= 9U ? 0                                                                     \
     : (text)[1] == '$'    ? (text)[0] - '0'                                                       \
     : (text)[1] - '0' < 10U && (text)[2] == '$'                                                   \
         ? allowed_position(10 * ((text)[0] - '0') + (text)[1] - '0')                              \
         : 0)

static inline int allowed_position(int position)
{
    return position <= NL_ARGMAX ? position : 0;
}

static inline void __fwritex(const unsigned char *bytes, size_t size, struct engine *engine)
{
    if (size > (size_t)(engine->wend - engine->wpos)) {
        engine->write(engine, bytes, size);
    } else if (size > 0) {
        memcpy(engine->wpos, bytes, size);
        engine->wpos += size;
    }
}

static inline int __uflow(struct engine *engine)
{
    unsigned char first;
    return engine->read(engine, &first, 1) == 1 ? first : EOF;
}

static inline wint_t take_wide(struct engine *engine)
{
    if (engine->rpos != engine->rend) {
        engine->rpos++;
    } else if (__uflow(engine) == EOF) {
        return WEOF;
    }
    return engine->wide;
}

static inline wint_t return_wide(wint_t character, struct engine *engine)
{
    engine->rpos -= character != WEOF;
    return character;
}

#endif
