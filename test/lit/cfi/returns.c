// A function returns only to its caller: by `ret`, by a tail call, and when its frame pointer has
// been aimed at another function's frame. Each fault goes through without the shadow stack.
// DEFINE: %{build} = sh %S/Inputs/build.sh %t
// RUN: for fault in by_return by_tail_call by_frame_pointer; do \
// RUN:     for options in '' -riffle-one-thread; do \
// RUN:         %{build} "-riffle-shadow-stack $options" -DFAULT=$fault %s && \
// RUN:         not place run %t 1 | FileCheck %s --check-prefix=STOPPED || exit; done; \
// RUN:     %{build} '' -DFAULT=$fault %s && \
// RUN:     place run %t 1 | FileCheck %s --check-prefix=THROUGH || exit; done
// STOPPED: bad return
// THROUGH: elsewhere 0

#define NOINLINE __attribute__((noinline))
#define FRAME    ((void *volatile *)__builtin_frame_address(0))

static volatile int size = 8;

static __attribute__((force_align_arg_pointer)) void elsewhere(void)
{
    leave("elsewhere", 0);
}

static NOINLINE void by_return(void)
{
    FRAME[1] = elsewhere;
}

static NOINLINE void harmless(void)
{
    size = 8;
}

static NOINLINE void by_tail_call(void)
{
    FRAME[1] = elsewhere;
    harmless();
}

static NOINLINE void replace_saved_frame_pointer(void *frame)
{
    FRAME[0] = frame;
}

// It takes rsp from rbp. In the frame of `outer`, the return address and its shadow agree.
static NOINLINE void inner(void *frame)
{
    __asm__ volatile("" : : "r"(__builtin_alloca(size)));
    replace_saved_frame_pointer(frame);
    size = 8;
}

static NOINLINE void outer(void)
{
    size = 8;
    if (size == 8) {
        inner(__builtin_frame_address(0));
        leave("returned to its caller", 1);
    }
}

static NOINLINE void by_frame_pointer(void)
{
    outer();
    elsewhere();
}

int test(void)
{
    FAULT();
    return 1;
}
