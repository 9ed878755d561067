/* The name that programs written for Linux know <sys/features.h> by, as do musl's headers. */
#ifndef _FEATURES_H
#define _FEATURES_H

#include <sys/cdefs.h>
#include <sys/features.h>

/* What those headers call the default set of extensions. */
#if __BSD_VISIBLE && !defined(_BSD_SOURCE)
#define _BSD_SOURCE 1
#endif

#endif
