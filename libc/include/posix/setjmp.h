/* Non-local jumps. Only the sig- forms save and restore the signal mask. */
#ifndef _SETJMP_H
#define _SETJMP_H

#include <sys/cdefs.h>

__BEGIN_DECLS

/* libc/posix/setjmp.S relies on this layout. */
struct __jump {
    unsigned long __registers[8];
    unsigned long __has_mask;
    unsigned long __mask;
};

typedef struct __jump jmp_buf[1];
typedef struct __jump sigjmp_buf[1];

int setjmp(jmp_buf) __returns_twice;
int _setjmp(jmp_buf) __returns_twice;
int sigsetjmp(sigjmp_buf, int) __returns_twice;

void longjmp(jmp_buf, int) __dead2;
void _longjmp(jmp_buf, int) __dead2;
void siglongjmp(sigjmp_buf, int) __dead2;

#define setjmp setjmp

__END_DECLS

#endif
