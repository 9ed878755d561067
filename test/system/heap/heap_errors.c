/* `heap_errors CASE buggy` makes one heap error. `heap_errors CASE legal` is its twin without. */
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, bugprone-*alloc*): the errors are the point. */

#define SMALL   13
#define LARGE   100000
#define PAGE    4096
#define MILLION 1000000

static bool is_buggy;

static void look(const char *address)
{
    (void)*(const volatile char *)address;
}

static void poke(char *address)
{
    *(volatile char *)address = 1;
}

static void overflow(size_t size)
{
    poke((char *)malloc(size) + size - 1 + is_buggy);
}

static void underflow(size_t size)
{
    look((char *)malloc(size) - is_buggy);
}

static void far_overflow(size_t size)
{
    look((char *)malloc(size) + (is_buggy ? size + 700 : 0));
}

static void aligned_overflow(size_t size)
{
    look((char *)memalign(256, size) + size - 1 + is_buggy);
}

static void overflow_after_shrinking(size_t size)
{
    look((char *)realloc(malloc(size + 4), size) + size - 1 + is_buggy);
}

static void overflow_after_growing(size_t size)
{
    char *object = NULL;
    for (size_t shortfall = 3; shortfall-- > 0;) {
        object = realloc(object, size - shortfall);
    }
    look(object + size - 1 + is_buggy);
}

static void free_if_buggy(void *object)
{
    if (is_buggy) {
        free(object);
    }
}

/* A neighbour keeps the plain heap from giving the memory back. */
static char *allocate_with_neighbour(size_t size)
{
    char *object = calloc(1, size);
    poke(malloc(size));
    return object;
}

static void use_after_free(size_t size)
{
    char *object = allocate_with_neighbour(size);
    free_if_buggy(object);
    look(object + 4);
}

static void use_after_many_allocations(size_t count)
{
    char *object = malloc(SMALL);
    free_if_buggy(object);
    for (size_t done = 0; done < count; done++) {
        free(malloc(SMALL));
    }
    poke(object + 4);
}

/* Other objects come to live on the stale pointer's page, and must not be blamed. */
static void use_among_survivors(size_t count)
{
    char *object = malloc(SMALL);
    free_if_buggy(object);
    for (size_t done = 0; done < count; done++) {
        char *later = malloc(SMALL);
        if ((uintptr_t)later / PAGE != (uintptr_t)object / PAGE || done < count / 10) {
            free(later);
        }
    }
    poke(object + 4);
}

static void use_after_realloc(size_t size)
{
    char *object = allocate_with_neighbour(size);
    char *moved = realloc(object, 3 * size);
    look(is_buggy ? object : moved);
}

static void die_as_child_did(pid_t child)
{
    int status;
    waitpid(child, &status, 0);
    if (status != 0) {
        _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    }
}

static void use_in_child_after_free(size_t size)
{
    char *object = allocate_with_neighbour(size);
    free_if_buggy(object);
    pid_t child = fork();
    if (child == 0) {
        poke(malloc(size));
        look(object);
        _exit(0);
    }
    die_as_child_did(child);
}

/* The twin shows that a child's free leaves the parent's object alive. */
static void use_after_free_in_child(size_t size)
{
    char *object = allocate_with_neighbour(size);
    pid_t child = fork();
    if (child == 0) {
        free(object);
        look(is_buggy ? object : "");
        _exit(0);
    }
    die_as_child_did(child);
    poke(object);
}

static void double_free(size_t size)
{
    char *object = allocate_with_neighbour(size);
    free(object);
    free_if_buggy(object);
}

/* On a conventional heap, the second free hits the object that has taken the first one's place. */
static void double_free_after_reuse(size_t size)
{
    char *object = allocate_with_neighbour(size);
    free(object);
    char *later = malloc(size);
    free(is_buggy ? object : later);
}

static void interior_free(size_t size)
{
    free(allocate_with_neighbour(size) + (is_buggy ? 8 : 0));
}

static void free_of_a_global(size_t size)
{
    free(is_buggy ? (void *)&is_buggy : malloc(size));
}

static void realloc_after_free(size_t size)
{
    char *object = allocate_with_neighbour(size);
    free_if_buggy(object);
    poke(realloc(object, 1));
}

/* No mode catches this one. */
static void overflow_into_next_member(size_t size)
{
    struct account {
        char name[SMALL];
        char is_admin;
    } *account = calloc(1, sizeof *account);
    memset(account->name, 'x', size + is_buggy);
    printf("%s\n", account->is_admin ? "admin" : "user");
}

/* NOLINTEND(clang-analyzer-unix.Malloc, bugprone-*alloc*) */

static const struct {
    const char *name;
    void (*run)(size_t);
    size_t size;
} cases[] = {
    {"overflow", overflow, SMALL},
    {"large-overflow", overflow, LARGE},
    {"underflow", underflow, SMALL},
    {"large-underflow", underflow, LARGE},
    {"far-overflow", far_overflow, SMALL},
    {"aligned-overflow", aligned_overflow, SMALL},
    {"overflow-after-shrinking", overflow_after_shrinking, SMALL},
    {"overflow-after-growing", overflow_after_growing, LARGE},
    {"use-after-free", use_after_free, SMALL},
    {"large-use-after-free", use_after_free, LARGE},
    {"use-after-a-thousand", use_after_many_allocations, MILLION / 1000},
    {"use-after-a-million", use_after_many_allocations, MILLION},
    {"use-among-survivors", use_among_survivors, MILLION / 50},
    {"use-after-realloc", use_after_realloc, SMALL},
    {"large-use-after-realloc", use_after_realloc, LARGE},
    {"use-in-child-after-free", use_in_child_after_free, SMALL},
    {"use-after-free-in-child", use_after_free_in_child, SMALL},
    {"double-free", double_free, SMALL},
    {"large-double-free", double_free, LARGE},
    {"double-free-after-reuse", double_free_after_reuse, SMALL},
    {"interior-free", interior_free, SMALL},
    {"large-interior-free", interior_free, LARGE},
    {"free-of-a-global", free_of_a_global, SMALL},
    {"realloc-after-free", realloc_after_free, SMALL},
    {"next-member", overflow_into_next_member, SMALL},
};

int main(int count, char **arguments)
{
    for (size_t index = 0; count == 3 && index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(arguments[1], cases[index].name) == 0) {
            is_buggy = strcmp(arguments[2], "buggy") == 0;
            cases[index].run(cases[index].size);
            (void)write(STDOUT_FILENO, "finished\n", strlen("finished\n"));
            return 0;
        }
    }
    (void)fputs("usage: heap_errors CASE buggy|legal\n", stderr);
    return 2;
}
