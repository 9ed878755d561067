/*
 * free_memory          prints how many frames are free
 * free_memory search   takes most of them, and prints how many words of them are not zero
 */
#include <err.h>
#include <riffle/layout.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE_WORDS (PAGE_BYTES / sizeof(uint64_t))

int main(int count, char **arguments)
{
    size_t frames = sysconf(_SC_AVPHYS_PAGES);
    size_t stale = 0;

    if (count == 1) {
        return printf("%zu\n", frames) < 0;
    }
    frames -= frames / 4;
    volatile uint64_t *words =
        mmap(NULL, frames * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (words == MAP_FAILED) {
        err(1, "%s", arguments[1]);
    }
    for (size_t i = 0; i < frames * PAGE_WORDS; i++) {
        if (i % PAGE_WORDS == 0) {
            words[i] = 0; /* so that the page gets a frame of its own */
        }
        stale += words[i] != 0;
    }
    return printf("%zu\n", stale) < 0;
}
