/* What only a program has: thread-local variables, reached in each way, and unwind tables. */
#include <riffle/placer.h>

#define MODEL(name) __attribute__((tls_model(name), visibility("default")))

extern const char __eh_frame_hdr_start[], __eh_frame_hdr_end[];

_Alignas(16384) long aligned = 1;

MODEL("local-exec") _Thread_local long local_exec = 11;
MODEL("initial-exec") _Thread_local long initial_exec = 22;
MODEL("global-dynamic") _Thread_local long global_dynamic = 33;
static _Thread_local long local_dynamic = 44;
_Alignas(128) _Thread_local long *pointer = &aligned;
_Thread_local char zeros[1 << 20];

#include "libc/start/thread_address.c" /* NOLINT(bugprone-suspicious-include) */

static long offset_of(const void *variable)
{
    return (const char *)variable - (const char *)__builtin_thread_pointer();
}

/* It reads none of them, so the host's thread pointer will do. */
void find_variables(long offsets[6])
{
    offsets[0] = offset_of(&local_exec);
    offsets[1] = offset_of(&initial_exec);
    offsets[2] = offset_of(&global_dynamic);
    offsets[3] = offset_of(&local_dynamic);
    offsets[4] = offset_of(&pointer);
    offsets[5] = offset_of(zeros);
}

__attribute__((aligned(2))) long method(void)
{
    return 1;
}
long method_entry(void) __asm__(PLACER_ALIGNED_ENTRY_PREFIX "method")
    __attribute__((alias("method")));

void _start(const char *index[2])
{
    index[0] = __eh_frame_hdr_start;
    index[1] = __eh_frame_hdr_end;
}
