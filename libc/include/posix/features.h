/* The name that programs written for Linux know <sys/features.h> by. */
#ifndef _FEATURES_H
#define _FEATURES_H

#include <sys/cdefs.h>
#include <sys/features.h>

#endif
