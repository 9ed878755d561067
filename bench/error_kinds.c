/*
 * One of each kind of memory error, for the table that riffle.other_checkers makes. With no
 * argument it lists them, a line each; with a number, it makes that one. Build it with -O0.
 */
#include <alloca.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*, bugprone-*, misc-no-recursion): the errors are the point. */

#define SIZE         13
#define PAGE         4096
#define MANY         64
#define STRIDE       320
#define SHORT_STRIDE 64
#define LATER_PAGES  102400
#define REFUSED      3

const char first_constant[SIZE] = "first";
char global[SIZE];

static char *volatile escaped;
static volatile char seen;

static char *hidden(const void *pointer)
{
    escaped = (char *)pointer;
    return escaped;
}

static void look(const void *object, long offset)
{
    seen = *(volatile char *)(hidden(object) + offset);
}

static void poke(void *object, long offset)
{
    *(volatile char *)(hidden(object) + offset) = 1;
}

static char *leave_local(void)
{
    char local[SIZE] = "";
    return hidden(local);
}

static char *reenter(const char *earlier)
{
    char local[SIZE] = "";
    look(earlier != NULL ? earlier : local, 0);
    return hidden(local);
}

static long recurse(long depth)
{
    return depth < 0 ? 0 : recurse(depth + 1) + seen;
}

static void heap_overflow(void)
{
    char *object = malloc(SIZE);
    poke(object, SIZE);
    free(object);
}

static void heap_underflow(void)
{
    char *object = malloc(SIZE);
    look(object, -1);
    free(object);
}

static void heap_stride(void)
{
    char *objects[MANY];
    for (size_t index = 0; index < MANY; index++) {
        objects[index] = hidden(malloc(SIZE));
    }
    look(objects[0], STRIDE);
    for (size_t index = 0; index < MANY; index++) {
        free(objects[index]);
    }
}

static void use_after_free(void)
{
    char *object = hidden(malloc(SIZE));
    free(object);
    look(object, 0);
}

static void late_use_after_free(void)
{
    char *object = hidden(malloc(PAGE));
    free(object);
    char *later = NULL;
    for (size_t count = 0; count < LATER_PAGES && later != object; count++) {
        free(later);
        later = hidden(malloc(PAGE));
    }
    look(object, 0);
    free(later);
}

static void use_after_realloc(void)
{
    char *object = hidden(malloc(PAGE));
    char *smaller = realloc(object, SIZE);
    look(object, 0);
    free(smaller);
}

static void double_free(void)
{
    char *object = hidden(malloc(SIZE));
    free(object);
    free(hidden(object));
}

static void invalid_free(void)
{
    char local[SIZE] = "";
    free(hidden(local));
}

static void leak(void)
{
    for (size_t index = 0; index < MANY; index++) {
        hidden(malloc(SIZE));
    }
}

static void stack_overflow(void)
{
    char local[SIZE];
    poke(local, SIZE);
}

static void stack_underflow(void)
{
    char local[SIZE];
    look(local, -1);
}

static void stack_stride(void)
{
    char local[SIZE];
    char neighbour[PAGE] = "";
    hidden(neighbour);
    look(local, SHORT_STRIDE);
}

static void varying_overflow(void)
{
    char local[strlen(hidden("thirteen long"))];
    poke(local, SIZE);
}

static void alloca_overflow(void)
{
    poke(alloca(strlen(hidden("thirteen long"))), SIZE);
}

static void use_after_return(void)
{
    look(leave_local(), 0);
}

static void use_after_scope(void)
{
    char *gone = NULL;
    {
        char local[SIZE] = "";
        gone = hidden(local);
    }
    look(gone, 0);
}

static void global_overflow(void)
{
    poke(global, SIZE);
}

static void global_underflow(void)
{
    look(first_constant, -1);
}

static void literal_overflow(void)
{
    look("literal", sizeof "literal");
}

static void assembly_overflow(void)
{
    char local[SIZE];
    __asm__ volatile("movb $0, (%0)" : : "r"(local + SIZE) : "memory");
}

static void system_call_overflow(void)
{
    char local[SIZE];
    if (read(open("/dev/zero", O_RDONLY), hidden(local), SIZE + 1) < 0) {
        exit(REFUSED);
    }
}

static void null(void)
{
    look(NULL, 0);
}

static void exhaustion(void)
{
    recurse(0);
}

static void member_overflow(void)
{
    struct {
        char name[SIZE];
        char role[SIZE];
    } account;
    poke(account.name, SIZE);
}

static void exact_jump(void)
{
    char *objects[] = {hidden(malloc(SIZE)), hidden(malloc(SIZE))};
    poke(objects[0], objects[1] - objects[0]);
    free(objects[0]);
    free(objects[1]);
}

static void use_after_reuse(void)
{
    reenter(reenter(NULL));
}

static void thread_local_overflow(void)
{
    static _Thread_local char own[SIZE];
    look(own, SIZE);
}

static void uninitialized(void)
{
    char *object = malloc(SIZE);
    if (*hidden(object) == 'x') {
        hidden(NULL);
    }
    free(object);
}

static void overlap(void)
{
    char local[SIZE] = "";
    memcpy(hidden(local), hidden(local + 1), strlen(hidden("four")));
}

static const struct {
    void (*make)(void);
    const char *description;
} kinds[] = {
    {heap_overflow, "Heap: one byte past the end"},
    {heap_underflow, "Heap: one byte before the start"},
    {heap_stride, "Heap: an index 320 bytes out, among other objects"},
    {use_after_free, "Use after `free`"},
    {late_use_after_free, "The same, 400 MiB of allocations later"},
    {use_after_realloc, "Use after `realloc`"},
    {double_free, "Double `free`"},
    {invalid_free, "`free` of a local"},
    {leak, "A leak"},
    {stack_overflow, "Local: one byte past the end"},
    {stack_underflow, "Local: one byte before the start"},
    {stack_stride, "Local: an index 64 bytes out, beside another"},
    {varying_overflow, "Past a variable-length array"},
    {alloca_overflow, "Past `alloca`'s memory"},
    {use_after_return, "Use after return"},
    {use_after_scope, "Use after the end of a block"},
    {global_overflow, "Global: one byte past the end"},
    {global_underflow, "Global: one byte before the start"},
    {literal_overflow, "Past a string literal"},
    {assembly_overflow, "An overflow made by assembly code"},
    {system_call_overflow, "`read` into too small a local"},
    {null, "A null pointer"},
    {exhaustion, "Stack exhaustion"},
    {member_overflow, "From one member of a struct into the next"},
    {exact_jump, "An index that lands in another live object"},
    {use_after_reuse, "Use after return, once the same function runs again"},
    {thread_local_overflow, "Past a thread-local array"},
    {uninitialized, "A branch on uninitialized bytes"},
    {overlap, "`memcpy` between overlapping ranges"},
};

int main(int count, char **arguments)
{
    for (size_t index = 0; index < sizeof kinds / sizeof kinds[0]; index++) {
        if (count == 1) {
            puts(kinds[index].description);
        } else if (index == strtoul(arguments[1], NULL, 0)) {
            kinds[index].make();
        }
    }
    return 0;
}

/* NOLINTEND(clang-analyzer-*, bugprone-*, misc-no-recursion) */
