/*
 * Random bytes, each straight from the kernel's generator. The process keeps no state, so a fork
 * can't repeat any.
 */
#include <errno.h>
#include <riffle/entropy.h>
#include <riffle/kernel.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#define MOST_BYTES_A_CALL 256
#define DRIVERS_START_NS  5000000000UL /* after this much uptime, no good source will come */
#define POLL_MICROSECONDS 10000

/* Returns an error number, or zero. */
static int await_good_seed(bool may_wait)
{
    static bool is_seeded;

    while (!is_seeded) {
        struct system_info system;
        kernel_system_info(&system);
        if (!entropy_is_lacking(&system)) {
            is_seeded = true;
        } else if (!may_wait) {
            return EAGAIN;
        } else if (kernel_clock() > DRIVERS_START_NS) {
            return EIO;
        } else if (usleep(POLL_MICROSECONDS) != 0) {
            return errno;
        }
    }
    return 0;
}

ssize_t getrandom(void *memory, size_t size, unsigned flags)
{
    int error = 0;
    if ((flags & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE)) != 0 ||
        ((flags & GRND_RANDOM) && (flags & GRND_INSECURE))) {
        error = EINVAL;
    } else if (!(flags & GRND_INSECURE)) {
        error = await_good_seed(!(flags & GRND_NONBLOCK));
    }
    if (error != 0) {
        errno = error;
        return -1;
    }
    for (size_t done = 0; done < size; done += MOST_BYTES_A_CALL) {
        int result = kernel_random((char *)memory + done, MIN(size - done, MOST_BYTES_A_CALL));
        if (result < 0) {
            errno = -result;
            return -1;
        }
    }
    return (ssize_t)size;
}

static int fill_despite_signals(void *memory, size_t size)
{
    ssize_t result;
    do {
        result = getrandom(memory, size, 0);
    } while (result < 0 && errno == EINTR);
    return result < 0 ? -1 : 0;
}

int getentropy(void *memory, size_t size)
{
    if (size > MOST_BYTES_A_CALL) {
        errno = EIO;
        return -1;
    }
    return fill_despite_signals(memory, size);
}

void arc4random_buf(void *memory, size_t size)
{
    if (fill_despite_signals(memory, size) != 0) {
        abort();
    }
}

uint32_t arc4random(void)
{
    uint32_t word = 0;
    arc4random_buf(&word, sizeof word);
    return word;
}
