// Bytes that leave the process, or come into it, have C's layout.
// RUN: for seed in 1 2 3; do SEED=$seed %build_structs %t %s | FileCheck %s && %t || exit; done
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define STRUCT(tag) struct tag { char tag##1, tag##2, tag##3; }

static int file;

// CHECK-DAG: "wrapped": {{.*}}"pinned"{{.*}}shared with write, which was not scanned (input-output.c:[[@LINE+2]],
STRUCT(wrapped);
static void save(const void *data, size_t size) { write(file, data, size); }

// CHECK-DAG: "indirect": {{.*}}"pinned"{{.*}}shared with write, {{.*}}(input-output.c:[[@LINE+2]],
STRUCT(indirect);
static ssize_t (*output)(int, const void *, size_t) = write;

// CHECK-DAG: "gathered": {{.*}}"pinned"{{.*}}shared with writev, {{.*}}(input-output.c:[[@LINE+2]],
STRUCT(gathered);
static void gather(struct iovec part) { writev(file, &part, 1); }

// CHECK-DAG: "numbered": {{.*}}"pinned"{{.*}}shared with syscall, {{.*}}(input-output.c:[[@LINE+2]],
STRUCT(numbered);
static void call(long address, long size) { syscall(SYS_write, file, address, size); }

// CHECK-DAG: "staged": {{.*}}"pinned"{{.*}}copied or compared as memory that input-output.c:[[@LINE+5]] uses as bytes
STRUCT(staged);
static void stage(const void *data, size_t size)
{
    void *copy = memcpy(malloc(size), data, size);
    write(file, copy, size);
}

// CHECK-DAG: "loaded": {{.*}}"pinned"{{.*}}laid over memory that input-output.c:[[@LINE+5]] uses as bytes
STRUCT(loaded);
static void *load(size_t size)
{
    void *bytes = malloc(size);
    pread(file, bytes, size, 0);
    return bytes;
}

// CHECK-DAG: "mapped": {{.*}}"pinned"{{.*}}laid over memory from mmap (input-output.c:{{[0-9]+}}, from input-output.c:[[@LINE+2]])
STRUCT(mapped);
static void *map(void) { return mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, file, 0); }

// CHECK-DAG: "anonymous": {{.*}}"randomized"
STRUCT(anonymous);

int main(void)
{
    file = fileno(tmpfile());
    save(&(struct wrapped){'a', 'b', 'c'}, sizeof(struct wrapped));
    output(file, &(struct indirect){'d', 'e', 'f'}, sizeof(struct indirect));
    gather((struct iovec){&(struct gathered){'g', 'h', 'i'}, sizeof(struct gathered)});
    call((long)&(struct numbered){'j', 'k', 'l'}, sizeof(struct numbered));
    stage(&(struct staged){'m', 'n', 'o'}, sizeof(struct staged));
    assert(strcmp(map(), "abcdefghijklmno") == 0);

    struct loaded *loaded = load(sizeof *loaded);
    struct mapped *mapped = map();
    assert(loaded->loaded3 == 'c' && mapped->mapped2 == 'b');

    struct anonymous *anonymous =
        mmap(NULL, sizeof *anonymous, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(anonymous->anonymous3 == 0);
}
