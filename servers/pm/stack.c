/*
 * A new program's stack. From the top down, at a random place in the stack window:
 *
 *     struct pm_startup, and the stack for upcalls
 *     a guard page
 *     a random gap, the strings, the auxiliary vector, envp, argv, argc, and room to grow
 *     unmapped memory, as a guard
 */
#include "servers/pm/loader.h"

#include <errno.h>
#include <riffle/tags.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_STACK    0x10000UL /* beyond what the arguments take */
#define STACK_ALIGNMENT   16UL
#define STARTUP_ALIGNMENT 64UL

/* argc, the ends of argv and envp, and the auxiliary vector's two pairs. */
#define FIXED_WORDS 7

static size_t vector_words(const struct arguments *arguments)
{
    return FIXED_WORDS + arguments->argument_count + arguments->environment_count;
}

static int write_vectors(const struct process_start *start, const struct arguments *arguments,
                         uint64_t strings_address)
{
    size_t words = vector_words(arguments);
    uint64_t *vectors = calloc(words, sizeof *vectors);
    if (vectors == NULL) {
        return -ENOMEM;
    }
    uint64_t *next = vectors;
    *next++ = arguments->argument_count;
    size_t offset = 0;
    const uint32_t counts[] = {arguments->argument_count, arguments->environment_count};
    for (size_t list = 0; list < sizeof counts / sizeof counts[0]; list++) {
        for (uint32_t index = 0; index < counts[list]; index++) {
            *next++ = strings_address + offset;
            offset += strlen(arguments->strings + offset) + 1;
        }
        *next++ = 0;
    }
    *next++ = AT_PAGESZ;
    *next = PAGE_BYTES;
    int error = kernel_space_write(start->space, start->stack, vectors, words * sizeof *vectors);
    free(vectors);
    return error;
}

/* A large stack starts on a directory entry, which saves each exec and fork a page table. */
static uint64_t choose_start(uint64_t end, uint64_t limit, uint64_t used)
{
    uint64_t size = limit < PM_LARGEST_STACK ? limit : PM_LARGEST_STACK;
    uint64_t start =
        page_start(end - (size > used + SMALLEST_STACK ? size : used + SMALLEST_STACK));
    return size < DIRECTORY_BYTES ? start : start & ~(DIRECTORY_BYTES - 1);
}

int stack_create(struct program *program, const struct arguments *arguments, uint64_t limit)
{
    uint64_t room = 2 * PM_LARGEST_STACK;
    uint64_t area_end = stack_random_start(memory_random_below(UINT64_MAX), room) + room;
    uint64_t upcall_start = area_end - PAGE_BYTES - PM_UPCALL_STACK_BYTES;
    uint64_t stack_end = upcall_start - PAGE_BYTES;
    uint64_t strings_address = stack_end - memory_random_below(PAGE_BYTES) - arguments->size;

    struct process_start *start = &program->start;
    start->argument = (area_end - sizeof program->startup) & ~(STARTUP_ALIGNMENT - 1);
    start->stack =
        (strings_address - vector_words(arguments) * sizeof(uint64_t)) & ~(STACK_ALIGNMENT - 1);
    uint64_t stack_start = choose_start(stack_end, limit, stack_end - start->stack);

    memory_add(&program->changes, SPACE_ZERO, stack_start, stack_end, PAGE_READ | PAGE_WRITE);
    memory_add(&program->changes, SPACE_ZERO, upcall_start, area_end, PAGE_READ | PAGE_WRITE);
    int error = memory_change(start->space, &program->changes);
    if (error == 0) {
        error =
            kernel_space_write(start->space, strings_address, arguments->strings, arguments->size);
    }
    if (error == 0) {
        error = write_vectors(start, arguments, strings_address);
    }
    if (error == 0) {
        error = kernel_space_write(start->space, start->argument, &program->startup,
                                   sizeof program->startup);
    }
    return error;
}
