// State that can't be migrated is a link error that says where it is, and what to do. A side file
// can stand in for the annotation.
// DEFINE: %{case} =
// DEFINE: %{refused} = %compile -D%{case} -c %s -o %t.o && \
// DEFINE:     not %describe %t.o 2>&1 | FileCheck %s --check-prefix=%{case}
// DEFINE: %{rule} =
// DEFINE: %{accepted} = printf 'version 1\n%{rule}\n' > %t.state && \
// DEFINE:     %describe -riffle-side-file=%t.state %t.o -o /dev/null
#include <riffle/annotations.h>
#include <stdint.h>
#include <stdlib.h>

// REDEFINE: %{case} = UNION
// RUN: %{refused}
// REDEFINE: %{rule} = member payload.text when kind 1\nmember payload.number when kind 2
// RUN: %{accepted}
// REDEFINE: %{rule} = member event.payload opaque
// RUN: %{accepted}
#ifdef UNION
struct event {
    int kind;
    union payload {
        char *text;
        long number;
        // UNION: state-refused.c:[[@LINE+1]]: can't migrate 'last.payload': this union may hold a
    } payload;
} last;
#endif

// REDEFINE: %{case} = HIDDEN
// RUN: %{refused}
// REDEFINE: %{rule} = member timer.argument pointer
// RUN: %{accepted}
#ifdef HIDDEN
struct timer {
    // HIDDEN: [[@LINE+1]]: can't migrate 'timer.argument': an address is stored in this integer
    uintptr_t argument;
};

struct timer *start(char *argument)
{
    struct timer *timer = malloc(sizeof *timer);

    timer->argument = (uintptr_t)argument;
    return timer;
}
#endif

// REDEFINE: %{case} = BULK
// RUN: %{refused}
#ifdef BULK
void *component_bulk(size_t size);

struct RIFFLE_PINNED slot {
    char *owner;
};

static struct slot *slots;

// BULK: [[@LINE+1]]: this function stores an address in bulk memory
void lend(void)
{
    slots = component_bulk(sizeof *slots);
    slots->owner = malloc(1);
}
#endif

// The system's own components may have no plain state that an address could reach.
// RUN: %compile -DSUSPECT -c %s -o %t.o && %describe %t.o -o /dev/null
// RUN: not %describe -riffle-refuse-suspects %t.o 2>&1 | \
// RUN:     FileCheck %s --check-prefix=SUSPECT --implicit-check-not=length
#ifdef SUSPECT
// SUSPECT: [[@LINE+1]]: can't migrate 'cookie': an address may reach it
uintptr_t cookie;
size_t length;

void remember(void)
{
    uintptr_t start = (uintptr_t)&cookie;
    uintptr_t end = (uintptr_t)(&cookie + 1);

    cookie = start;
    length = end - start;
}
#endif

// REDEFINE: %{case} = SELECTOR
// RUN: %{refused}
#ifdef SELECTOR
struct {
    int kind;
    union {
        // SELECTOR: can't migrate 'value.as.text': 'sort' must be an integer
        char *text RIFFLE_WHEN(sort, 1);
    } as;
} value;
#endif

// REDEFINE: %{case} = NAMELESS
// RUN: %{refused}
#ifdef NAMELESS
// NAMELESS: can't migrate '{{.*}}compoundliteral{{.*}}': it has no name or type
char **names = (char *[]){"one"};
#endif

// REDEFINE: %{case} = FOREIGN
// RUN: %{refused}
// REDEFINE: %{rule} = variable library_* instance
// RUN: %{accepted}
#ifdef FOREIGN
// FOREIGN: can't migrate 'library_state': it was compiled without metadata
extern int library_state;

int peek(void)
{
    return library_state;
}
#endif

// REDEFINE: %{case} = RAW
// RUN: %{refused}
// REDEFINE: %{rule} = function get_page instance
// RUN: %{accepted}
#ifdef RAW
int get_page(void **page)
{
    // RAW: [[@LINE+1]]: can't migrate what 'get_page' gets from posix_memalign
    return posix_memalign(page, 4096, 4096);
}
#endif

// RUN: printf 'version 1\nvariable x sometimes\n' > %t.state
// RUN: not %describe -riffle-side-file=%t.state %t.o 2>&1 | FileCheck %s --check-prefix=RULE
// RULE: line 2: a rule ends with instance,
// RUN: printf 'version 2\n' > %t.state
// RUN: not %describe -riffle-side-file=%t.state %t.o 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: line 1: a side file opens with `version 1`
// RUN: printf '\357\273\277# note\r\n\r\nversion\t1\r\tvariable\tx\tsometimes\r\n' > %t.state
// RUN: not %describe -riffle-side-file=%t.state %t.o 2>&1 | FileCheck %s --check-prefix=EDITED
// EDITED: line 4: a rule ends with instance,
