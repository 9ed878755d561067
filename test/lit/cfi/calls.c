// An indirect call reaches only a function of its C type. Each fault goes through without the check.
// DEFINE: %{build} = sh %S/Inputs/build.sh %t
// RUN: %{build} -riffle-call-targets -fsanitize=kcfi -DTARGET=same_type %s
// RUN: place run %t 1 | FileCheck %s --check-prefix=REACHED
// RUN: for target in other_type other_signature 'middle()' 'unlisted()'; do \
// RUN:     %{build} -riffle-call-targets -fsanitize=kcfi -DTARGET=$target %s && \
// RUN:     not place run %t 1 | FileCheck %s --check-prefix=STOPPED && \
// RUN:     %{build} -riffle-call-targets=false -fsanitize=kcfi -DTARGET=$target %s && \
// RUN:     place run %t 1 | FileCheck %s --check-prefix=REACHED || exit; done
//
// Without Clang's marks, only the signature in the IR counts.
// RUN: %{build} -riffle-call-targets -DTARGET=other_type %s
// RUN: place run %t 1 | FileCheck %s --check-prefix=REACHED
// RUN: %{build} -riffle-call-targets -DTARGET=other_signature %s
// RUN: not place run %t 1 | FileCheck %s --check-prefix=STOPPED
//
// REACHED: honest 1
// REACHED-NEXT: planted 2a
// STOPPED: honest 1
// STOPPED-NEXT: bad call

struct one;
struct other;

long host(struct one *);
__asm__(".pushsection .text.host, \"ax\"\n"
        ".globl host\n .hidden host\n .type host, @function\n"
        "host: mov $1, %eax\n ret\n .balign 16\n mov $42, %eax\n ret\n"
        "never_pointed_to: mov $42, %eax\n ret\n"
        ".popsection");

long (*volatile pointer)(struct one *) = host;

static long same_type(struct one *one)
{
    return 42;
}

static long other_type(struct other *other)
{
    return 42;
}

static long other_signature(void)
{
    return 42;
}

static void *middle(void)
{
    return (char *)pointer + 16;
}

static void *unlisted(void)
{
    void *address;
    __asm__("lea never_pointed_to(%%rip), %0" : "=r"(address));
    return address;
}

int test(void)
{
    show("honest", pointer(0));
    pointer = (long (*)(struct one *))TARGET;
    show("planted", pointer(0));
    return 0;
}
