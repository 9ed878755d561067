/*
 * Random bytes, each straight from the kernel's generator. The process keeps no state, so a fork
 * can't repeat any.
 */
#include <errno.h>
#include <riffle/kernel.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>

#define MOST_BYTES_A_CALL 256

ssize_t getrandom(void *memory, size_t size, unsigned flags)
{
    if ((flags & ~(GRND_NONBLOCK | GRND_RANDOM)) != 0) {
        errno = EINVAL;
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

int getentropy(void *memory, size_t size)
{
    if (size > MOST_BYTES_A_CALL) {
        errno = EIO;
        return -1;
    }
    return getrandom(memory, size, 0) < 0 ? -1 : 0;
}

void arc4random_buf(void *memory, size_t size)
{
    if (getrandom(memory, size, 0) < 0) {
        abort();
    }
}

uint32_t arc4random(void)
{
    uint32_t word = 0;
    arc4random_buf(&word, sizeof word);
    return word;
}
