/* Only the types: getcontext and its relatives are absent. */
#ifndef _UCONTEXT_H
#define _UCONTEXT_H

#include <signal.h>

#endif
