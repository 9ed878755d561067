/*
 * driver SCENARIO FIRST NEXT...
 * Makes the cases' state in the instance FIRST, and moves it through each of the others. Once a
 * move has committed the old instance is unmapped, so a pointer that was missed is fatal. In the
 * scenarios whose names begin with "update", the first move is one.
 */
#define _GNU_SOURCE
#include "test/lit/migrate/Inputs/instance.h"
#include "test/migrate/cases.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define LIST_LENGTH 300

struct loaded {
    const struct instance *instance;
    const char *path;
    void *handle;
    char *bulk;
};

static const char *scenario;

static struct loaded load(const char *path)
{
    struct loaded loaded = {.path = path, .handle = dlopen(path, RTLD_NOW)};

    if (loaded.handle == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    loaded.instance = dlsym(loaded.handle, "instance");
    loaded.bulk = mmap(NULL, CASES_BULK_BYTES + PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return loaded;
}

static void require(const struct instance *instance, enum migrate_result result)
{
    if (result != MIGRATE_DONE) {
        printf("failed: %s\n", instance->reason());
        exit(1);
    }
}

/* Calls `visit` for each mapping of an instance's image and heap. */
static void for_each_mapping(const struct loaded *loaded,
                             void (*visit)(uintptr_t start, uintptr_t end, bool is_writable))
{
    FILE *maps = fopen("/proc/self/maps", "r");
    uintptr_t arena = (uintptr_t)*loaded->instance->arena;
    char line[1024];
    uintptr_t start;
    uintptr_t end;
    char access[5];

    while (fgets(line, sizeof line, maps) && sscanf(line, "%lx-%lx %4s", &start, &end, access)) {
        if (strstr(line, loaded->path) != NULL || start - arena < ARENA_BYTES) {
            visit(start, end, access[1] == 'w');
        }
    }
    fclose(maps);
}

static struct {
    uintptr_t start;
    uintptr_t end;
} old_ranges[1 << 14];
static size_t old_range_count;
static size_t old_addresses;

static void note_old_range(uintptr_t start, uintptr_t end, bool is_writable)
{
    (void)is_writable;
    if (old_range_count == 0 || old_ranges[old_range_count - 1].end != start) {
        old_ranges[old_range_count++].start = start;
    }
    old_ranges[old_range_count - 1].end = end;
}

static void count_old_addresses(uintptr_t start, uintptr_t end, bool is_writable)
{
    for (uintptr_t at = start; is_writable && at + sizeof at <= end; at++) {
        uintptr_t word;

        memcpy(&word, (void *)at, sizeof word);
        for (size_t i = 0; word != 0 && i < old_range_count; i++) {
            old_addresses += word > old_ranges[i].start && word < old_ranges[i].end;
        }
    }
}

static void tell(const char *line)
{
    puts(line);
}

static void convert(const struct loaded *old, const struct loaded *new, int generation)
{
    const struct migrate_request request = {
        .source = {.root = (uintptr_t)old->instance->root(),
                   .bulk_count = 1,
                   .bulk = {{.address = (uintptr_t)old->bulk, .size = CASES_BULK_BYTES}}},
        .bulk_addresses = {(uintptr_t)new->bulk},
        .seed = {(uint8_t)generation},
    };
    const struct instance *instance = new->instance;
    struct move_statistics statistics;
    bool is_update = generation == 1 && strncmp(scenario, "update", strlen("update")) == 0;

    require(instance, is_update ? instance->prepare_update(&request) : instance->prepare(&request));
    if (strcmp(scenario, "grow") == 0) {
        size_t before = *instance->live_objects - *instance->registered; /* less the early twins */

        old->instance->resize((size_t)LIST_LENGTH * (generation + 1));
        printf("reserve more: %d\n", instance->run(&statistics) == MIGRATE_RESERVE_MORE);
        printf("undone: %d\n", *instance->live_objects == before && *instance->registered == 0);
        require(instance, instance->prepare(&request));
    }
    require(instance, instance->run(&statistics));
    if (strcmp(scenario, "corrupt") == 0) {
        require(instance, instance->corrupt());
    }
    if (strcmp(scenario, "update-corrupt") == 0) {
        instance->damage();
    }
    require(instance, instance->verify());
    instance->finish();
    if (is_update) {
        instance->finish_update(tell);
    }
    printf("move %d: %lu objects, %lu dangling\n", generation, statistics.objects,
           statistics.dangling_pointers);
}

static void retire(const struct loaded *old, const struct loaded *new)
{
    old_range_count = 0;
    old_addresses = 0;
    for_each_mapping(old, note_old_range);
    for_each_mapping(new, count_old_addresses);
    printf("old addresses: %zu\n", old_addresses);

    memcpy(new->bulk, old->bulk, CASES_BULK_BYTES);
    mprotect(old->bulk, CASES_BULK_BYTES, PROT_NONE);
    for (size_t i = 0; i < old_range_count; i++) {
        mprotect((void *)old_ranges[i].start, old_ranges[i].end - old_ranges[i].start, PROT_NONE);
    }
}

static ptrdiff_t place_of(const struct loaded *loaded, size_t number)
{
    return (const char *)loaded->instance->node(number) - *loaded->instance->arena;
}

/* The allocator hands out its arena in order, so only the migration can make the two differ. */
static void compare_orders(const struct loaded *old, const struct loaded twins[2])
{
    size_t alike = 0;

    convert(old, &twins[0], 1);
    convert(old, &twins[1], 2);
    for (size_t number = 0; number < LIST_LENGTH; number++) {
        alike += place_of(&twins[0], number) == place_of(&twins[1], number);
    }
    printf("nodes in the same place: %zu of %d\n", alike, LIST_LENGTH);
}

static void print_member(const struct migrate_member *member, void *context)
{
    (void)context;
    printf("%s.%s %u\n", member->tag, member->name, member->offset);
}

static void resize(const struct loaded *loaded, size_t length)
{
    if (loaded->instance->resize != NULL) {
        loaded->instance->resize(length);
    }
}

int main(int count, char **arguments)
{
    struct loaded old = load(arguments[2]);

    setvbuf(stdout, NULL, _IOLBF, 0);
    scenario = arguments[1];
    if (strcmp(scenario, "layout") == 0) {
        printf("cut short: %d\n", migrate_list_members(old.instance->metadata, 100, NULL, NULL));
        return !migrate_list_members(old.instance->metadata, SIZE_MAX, print_member, NULL);
    }
    old.instance->make(old.bulk);
    resize(&old, LIST_LENGTH);

    /* All are loaded first, because the loader reads the instances that it already has. */
    struct loaded *instances = calloc(count, sizeof *instances);
    for (int i = 3; i < count; i++) {
        instances[i] = load(arguments[i]);
    }
    if (strcmp(scenario, "order") == 0) {
        compare_orders(&old, &instances[3]);
        _Exit(0);
    }
    for (int i = 3; i < count; i++) {
        convert(&old, &instances[i], i - 2);
        retire(&old, &instances[i]);
        old = instances[i];
        const char *failure = old.instance->check();
        printf("check: %s\n", failure == NULL ? "passed" : failure);
        resize(&old, LIST_LENGTH / 3);
        resize(&old, LIST_LENGTH);
    }
    _Exit(0);
}
