/* What musl's files other than the engines need to know of a stream. */
#ifndef MUSL_STDIO_IMPL_H
#define MUSL_STDIO_IMPL_H

#include <stdio.h>

#ifndef FLOCK
#define FLOCK(stream)   _flockfile(stream)
#define FUNLOCK(stream) _funlockfile(stream)
#endif

#endif
