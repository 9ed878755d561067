/* Values for arguments: mostly such as a field expects, so that calls get deep, and else edges. */
#include "fuzz.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define DESCRIPTORS   12
#define SIGNALS       66
#define REMEMBERED    16
#define MOST_PAGES    600 /* a little over what one page table maps */
#define WILD_ONE_IN   12
#define NEAR_NS       300000
#define KERNEL_HALF   0xffff800000000000UL
#define NOT_CANONICAL 0x0000800000000000UL

/* Between these, a size could take all memory, which a component is trusted not to do. */
#define HOG_FIRST_BIT 21
#define HOG_LAST_BIT  35

uint8_t fuzz_arena[FUZZ_ARENA_BYTES] RIFFLE_INSTANCE __attribute__((aligned(PAGE_BYTES)));

static uint64_t state RIFFLE_INSTANCE;
static uint64_t remembered[REMEMBERED] RIFFLE_INSTANCE;

void fuzz_seed(uint64_t seed)
{
    state = seed;
    state = fuzz_random();
}

/* SplitMix64. */
uint64_t fuzz_random(void)
{
    uint64_t value = state += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

uint64_t fuzz_below(uint64_t limit)
{
    return fuzz_random() % limit;
}

bool fuzz_one_in(uint64_t count)
{
    return fuzz_below(count) == 0;
}

void fuzz_remember(uint64_t result)
{
    PICK(remembered) = result;
}

static uint64_t power_of_two(void)
{
    uint64_t bit = fuzz_below(64);
#ifdef RIFFLE_COMPONENT
    bit = bit >= HOG_FIRST_BIT && bit <= HOG_LAST_BIT ? bit - HOG_FIRST_BIT : bit;
#endif
    return 1UL << bit;
}

uint64_t fuzz_address(void)
{
    static const uint64_t edges[] = {0,           USER_START,   IMAGE_START, MMAP_START,
                                     BULK_START,  STACK_START,  HEAP_START,  USER_END,
                                     KERNEL_HALF, NOT_CANONICAL};
    switch (fuzz_below(6)) {
    case 0:
        return PICK(edges) + ((fuzz_below(3) - 1) * PAGE_BYTES);
    case 1:
        return PICK(edges) + (fuzz_below(8) * DIRECTORY_BYTES);
    case 2:
        return PICK(remembered);
    default:
        return (PICK(remembered) & ~(PAGE_BYTES - 1)) + (fuzz_below(3) * PAGE_BYTES);
    }
}

uint64_t fuzz_wild_value(void)
{
    switch (fuzz_below(8)) {
    case 0:
        return fuzz_random();
    case 1:
        return -fuzz_below(4);
    case 2:
        return -power_of_two();
    case 3:
        return fuzz_address();
    case 4:
        return fuzz_below(COMPONENT_SLOTS + 8);
    case 5:
        return INT64_MAX - fuzz_below(PAGE_BYTES);
    default:
        return power_of_two() + fuzz_below(3) - 1;
    }
}

static uint64_t some_of(const uint32_t *flags, size_t count)
{
    uint64_t chosen = 0;
    for (size_t index = 0; index < count; index++) {
        chosen |= fuzz_one_in(count) ? flags[index] : 0;
    }
    return chosen;
}

static uint64_t socket_field(enum field_kind kind)
{
    static const uint32_t flags[] = {MSG_PEEK, MSG_TRUNC, MSG_DONTWAIT, MSG_WAITALL, MSG_NOSIGNAL};
    static const uint32_t levels[] = {0, SOL_SOCKET, SOL_SOCKET, IPPROTO_TCP, IPPROTO_IPV6};
    switch (kind) {
    case FIELD_FAMILY:
        return fuzz_one_in(3) ? AF_INET6 : AF_INET;
    case FIELD_MESSAGE_FLAGS:
        return fuzz_one_in(2) ? 0 : some_of(flags, COUNT(flags));
    case FIELD_LEVEL:
        return PICK(levels);
    case FIELD_SOCKET_VALUE:
        return fuzz_below(fuzz_one_in(2) ? SOCK_DGRAM + 1 : SO_ACCEPTCONN + 1);
    default:
        return fuzz_below(DESCRIPTORS);
    }
}

static uint64_t file_field(enum field_kind kind)
{
    static const uint32_t open_flags[] = {O_EXCL,     O_TRUNC,    O_APPEND,    O_CLOEXEC,
                                          O_NONBLOCK, O_NOFOLLOW, O_DIRECTORY, O_NOCTTY};
    static const uint32_t pipe_flags[] = {O_NONBLOCK, O_CLOEXEC};
    static const uint32_t at_flags[] = {
        0, 0, 0, AT_REMOVEDIR, AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EACCESS};
    static const uint32_t modes[] = {0777, 0777, 0700, 07777, 0, 0444, S_IFIFO | 0666, S_IFCHR};
    static const int32_t commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD,  F_SETFD,
                                       F_GETFL, F_SETFL,         F_GETOWN, F_SETOWN};
    static const int32_t locks[] = {F_GETLK, F_SETLK, F_SETLK, F_SETLKW, -1, -2};
    static const uint32_t controls[] = {FIONREAD,   FIONBIO,   FIOASYNC,   TIOCSCTTY,  TIOCNOTTY,
                                        TIOCGPGRP,  TIOCSPGRP, TIOCGWINSZ, TIOCSWINSZ, TIOCGPTN,
                                        TIOCSPTLCK, TIOCPKT,   TIOCEXCL,   TCFLSH,     TCXONC};
    switch (kind) {
    case FIELD_DIRECTORY:
        return fuzz_one_in(4) ? fuzz_below(DESCRIPTORS) : (uint64_t)AT_FDCWD;
    case FIELD_OPEN_FLAGS:
        return fuzz_below(3) | (fuzz_one_in(2) ? O_CREAT : 0) |
               some_of(open_flags, COUNT(open_flags));
    case FIELD_PIPE_FLAGS:
        return some_of(pipe_flags, COUNT(pipe_flags));
    case FIELD_AT_FLAG:
        return PICK(at_flags);
    case FIELD_MODE:
        return PICK(modes);
    case FIELD_LOCK_COMMAND:
        return (uint64_t)PICK(locks);
    case FIELD_FILE_CONTROL:
        return (uint64_t)PICK(commands);
    case FIELD_DEVICE_CONTROL:
        return PICK(controls) + (fuzz_one_in(3) ? fuzz_below(32) - 16 : 0);
    default:
        return socket_field(kind);
    }
}

uint64_t fuzz_field(enum field_kind kind)
{
    if (fuzz_one_in(WILD_ONE_IN)) {
        return fuzz_wild_value();
    }
    switch (kind) {
    case FIELD_ZERO:
        return 0;
    case FIELD_BOOLEAN:
        return fuzz_below(2);
    case FIELD_UP_TO_3:
        return fuzz_below(4);
    case FIELD_UP_TO_16:
        return fuzz_below(17);
    case FIELD_SIGNAL:
        return fuzz_below(SIGNALS);
    case FIELD_SLOT_SIZE:
        return 16 * fuzz_below(17);
    case FIELD_PROCESS:
        return fuzz_one_in(2) ? 0 : PICK(remembered);
    case FIELD_USER:
        return fuzz_one_in(2) ? UINT32_MAX : fuzz_below(2);
    case FIELD_OFFSET:
        return fuzz_below(1UL << fuzz_below(20));
    case FIELD_PAGE_OFFSET:
        return fuzz_below(3) * PAGE_BYTES;
    case FIELD_DEADLINE:
        return kernel_clock() + fuzz_below(NEAR_NS);
    case FIELD_ADDRESS:
        return fuzz_address();
    case FIELD_PAGES:
        return (1 + fuzz_below(fuzz_one_in(16) ? MOST_PAGES : 4)) * PAGE_BYTES;
    case FIELD_POINTER:
        return (uintptr_t)fuzz_arena + fuzz_below(PAGE_BYTES);
    case FIELD_ANYTHING:
        return fuzz_wild_value();
    default:
        return file_field(kind);
    }
}
