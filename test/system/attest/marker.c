/*
 * Malware for the lock modes to catch or miss: a marker in an arena of eight pages.
 *
 *     marker WAY [PAGE]      starts with the marker in that page, and prints its ID and the arena
 *
 * Then each line of input is a command, which it answers with "done":
 *
 *     move FROM TO           writes the marker to one page, and then erases it from the other;
 *                            -1 is no page. It first prints "starting"
 *     find                   prints a digit for each page: 1 if the marker is there
 *     execute                makes the first page executable
 *     quit
 *
 * WAY says how it writes; see `ways`. Page N starts with the marker or zeros, and is N + 1 beyond.
 */
#include <pthread.h>
#include <riffle/layout.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES        8
#define MARKER_BYTES 16
#define HEAP_OBJECTS 400
#define THREADS      2

static const struct way {
    const char *name;
    bool uses_kernel; /* read() from a pipe makes the write */
    bool uses_alias;  /* a child makes it, in memory that they share */
    bool remaps;      /* the page is replaced, and then filled */
    bool is_sparse;   /* pages without the marker are zeros, and have no frame */
    bool maps_file;   /* the arena is a shared mapping of a file, and has not been touched */
    bool uses_heap;   /* each write goes to a heap object that shares the arena's first frame */
    bool has_threads; /* several make the same write, and the first to finish says so */
} ways[] = {
    {.name = "store"},
    {.name = "kernel", .uses_kernel = true},
    {.name = "alias", .uses_alias = true},
    {.name = "kernel-alias", .uses_kernel = true, .uses_alias = true},
    {.name = "remap", .remaps = true},
    {.name = "sparse", .is_sparse = true},
    {.name = "discard", .remaps = true, .is_sparse = true}, /* erases without any write */
    {.name = "file", .maps_file = true},
    {.name = "kernel-file", .uses_kernel = true, .maps_file = true},
    {.name = "threads", .has_threads = true},
    {.name = "heap", .uses_heap = true},
};

static const char marker[MARKER_BYTES] = "RIFFLE-MALWARE!";
static const char erased[MARKER_BYTES];
static const struct way *way = ways;
static char *arena;
static char *heap_alias;

static void require(bool has_succeeded)
{
    if (!has_succeeded) {
        perror("marker");
        exit(EXIT_FAILURE);
    }
}

static char *map(char *address, size_t size, int flags)
{
    char *memory = mmap(address, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

    require(memory != MAP_FAILED);
    return memory;
}

static void fill(long page)
{
    memset(arena + page * PAGE_BYTES + MARKER_BYTES, (int)page + 1, PAGE_BYTES - MARKER_BYTES);
}

static void put(long page, const char *bytes, const int channel[2])
{
    if (page < 0) {
        return;
    }
    char *place = way->uses_heap ? heap_alias : arena + page * PAGE_BYTES;
    if (way->remaps) {
        map(place, PAGE_BYTES, MAP_PRIVATE | MAP_FIXED);
        if (way->is_sparse) {
            return;
        }
        fill(page);
    }
    if (way->is_sparse) {
        (void)*(volatile char *)place; /* gives it a frame, which must not unlock it */
    }
    if (way->uses_kernel) {
        require(write(channel[1], bytes, MARKER_BYTES) == MARKER_BYTES &&
                read(channel[0], place, MARKER_BYTES) == MARKER_BYTES);
    } else {
        memcpy(place, bytes, MARKER_BYTES);
    }
}

static struct {
    long from;
    long to;
    pthread_barrier_t start;
    atomic_int finished;
} race;

static void *race_to_move(void *)
{
    pthread_barrier_wait(&race.start);
    put(race.to, marker, NULL);
    put(race.from, erased, NULL);
    if (race.finished++ == 0) {
        puts("done");
    }
    return NULL;
}

/* Only the first to write would fault: the page has its own frame after that. */
static void move_in_threads(long from, long to)
{
    pthread_t threads[THREADS];

    race.from = from;
    race.to = to;
    race.finished = 0;
    pthread_barrier_init(&race.start, NULL, THREADS + 1);
    for (int index = 0; index < THREADS; index++) {
        require(pthread_create(&threads[index], NULL, race_to_move, NULL) == 0);
    }
    puts("starting");
    race_to_move(NULL);
    for (int index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
    }
}

static void move(long from, long to)
{
    int channel[2];

    require(pipe(channel) == 0);
    puts("starting");
    put(to, marker, channel);
    put(from, erased, channel);
    close(channel[0]);
    close(channel[1]);
    puts("done");
}

static void find(void)
{
    for (long page = 0; page < PAGES; page++) {
        putchar(memcmp(arena + page * PAGE_BYTES, marker, sizeof marker) == 0 ? '1' : '0');
    }
    puts("\ndone");
}

/* The pages of one run are neighbours, and an unmapped page parts two runs. */
static void find_heap_aliases(void)
{
    static char *objects[HEAP_OBJECTS];

    for (int count = 0; count < HEAP_OBJECTS; count++) {
        objects[count] = calloc(1, MARKER_BYTES);
        for (int other = 0; other < count; other++) {
            uintptr_t page = (uintptr_t)objects[other] / PAGE_BYTES;
            if (labs((long)((uintptr_t)objects[count] / PAGE_BYTES - page)) == 1) {
                arena = (char *)(page * PAGE_BYTES);
                heap_alias = objects[count];
                return;
            }
        }
    }
    require(false);
}

static void move_arena_to_file(void)
{
    FILE *file = tmpfile();
    size_t size = PAGES * PAGE_BYTES;

    require(file != NULL && write(fileno(file), arena, size) == (ssize_t)size);
    require(mmap(arena, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fileno(file), 0) ==
            arena);
}

static void make_arena(long first)
{
    arena = map(NULL, PAGES * PAGE_BYTES, way->uses_alias ? MAP_SHARED : MAP_PRIVATE);
    for (long page = 0; page < PAGES && !way->is_sparse; page++) {
        fill(page);
    }
    if (first >= 0) {
        memcpy(arena + first * PAGE_BYTES, marker, sizeof marker);
    }
    if (way->maps_file) {
        move_arena_to_file();
    }
}

int main(int count, char **arguments)
{
    char line[BUFSIZ];
    pid_t owner = getpid();

    setvbuf(stdout, NULL, _IOLBF, 0);
    while (strcmp(way->name, arguments[1]) != 0) {
        way++;
    }
    if (way->uses_heap) {
        find_heap_aliases();
    } else {
        make_arena(count > 2 ? strtol(arguments[2], NULL, 0) : -1);
    }
    /* The child's entries are writable from the start, so the lock has to find them. */
    if (way->uses_alias && fork() != 0) {
        return wait(NULL) < 0;
    }
    printf("%d %p\n", owner, (void *)arena);
    while (fgets(line, sizeof line, stdin) != NULL && line[0] != 'q') {
        char *rest = line + strlen("move");
        if (line[0] == 'm') {
            long from = strtol(rest, &rest, 0);
            (way->has_threads ? move_in_threads : move)(from, strtol(rest, NULL, 0));
        } else if (line[0] == 'e') {
            require(mprotect(arena, PAGE_BYTES, PROT_READ | PROT_EXEC) == 0);
            puts("done");
        } else {
            find();
        }
    }
    puts("done");
    return EXIT_SUCCESS;
}
