/*
 * Turns newlib's allocator into the baseline that libc/heap uses for `heap=plain`: its functions
 * get a prefix, it grows through the heap's plain_sbrk, and it leaves errno to its caller.
 */
#ifndef PLAIN_MALLOC_H
#define PLAIN_MALLOC_H

#include <errno.h>
#include <stdio.h>

#undef errno
static int errno;

void *plain_sbrk(ptrdiff_t increment);

#define MORECORE           plain_sbrk
#define MORECORE_CLEARS    0
#define HAVE_MMAP          0
#define malloc_getpagesize 4096

#define calloc             plain_calloc
#define cfree              plain_cfree
#define free               plain_free
#define mallinfo           plain_mallinfo
#define malloc             plain_malloc
#define malloc_stats       plain_malloc_stats
#define malloc_trim        plain_malloc_trim
#define malloc_usable_size plain_malloc_usable_size
#define mallopt            plain_mallopt
#define memalign           plain_memalign
#define pvalloc            plain_pvalloc
#define realloc            plain_realloc
#define valloc             plain_valloc

#endif
