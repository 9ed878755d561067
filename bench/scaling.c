/*
 * `scaling KIND N` makes N things of a kind, uses each while all exist, and removes them. It prints
 * N and the nanoseconds that this took. It builds for Linux too.
 */
#include "bench/kinds.h"

#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define FOLDER            "scaling.names"
#define MAPPED_FILE       "scaling.mapped"
#define PATH_SIZE         64
#define PRIVATE           0700
#define SPARE_DESCRIPTORS 16
#define LARGE_FILE        "scaling.file"
#define PIECE_WORDS       8192
#define STATUSES          100
#define SHORT_BACKLOG     5

struct object {
    struct object *next;
    long number;
};

static void hold_processes(long count)
{
    pid_t *children = calloc((size_t)count, sizeof(*children));
    int gate[2];
    REQUIRE(children != NULL && pipe(gate) == 0);
    for (long number = 0; number < count; number++) {
        children[number] = fork();
        REQUIRE(children[number] >= 0);
        if (children[number] == 0) {
            char byte = 0;
            REQUIRE(close(gate[1]) == 0 && read(gate[0], &byte, 1) == 0);
            _exit((int)(2 + (number % STATUSES)));
        }
    }
    REQUIRE(close(gate[1]) == 0);
    for (long number = 0; number < count; number++) {
        require_exit(children[number], (int)(2 + (number % STATUSES)));
    }
    free(children);
}

static const char *path_of(long number)
{
    static char path[PATH_SIZE];
    (void)snprintf(path, sizeof(path), FOLDER "/name%07ld", number);
    return path;
}

static void remove_folder(long count)
{
    for (long number = 0; number < count; number++) {
        REQUIRE(unlink(path_of(number)) == 0);
    }
    REQUIRE(rmdir(FOLDER) == 0);
}

static void hold_files(long count)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = (rlim_t)count + SPARE_DESCRIPTORS;
    int *files = calloc((size_t)count, sizeof(*files));
    REQUIRE(files != NULL && setrlimit(RLIMIT_NOFILE, &limit) == 0 && mkdir(FOLDER, PRIVATE) == 0);
    for (long number = 0; number < count; number++) {
        files[number] = open(path_of(number), O_RDWR | O_CREAT | O_EXCL, PRIVATE);
        REQUIRE(write(files[number], &number, sizeof(number)) == sizeof(number));
    }
    for (long number = 0; number < count; number++) {
        long stored = -1;
        REQUIRE(pread(files[number], &stored, sizeof(stored), 0) == sizeof(stored));
        REQUIRE(stored == number && close(files[number]) == 0);
    }
    remove_folder(count);
    free(files);
}

static void hold_names(long count)
{
    REQUIRE(mkdir(FOLDER, PRIVATE) == 0);
    for (long number = 0; number < count; number++) {
        REQUIRE(close(open(path_of(number), O_WRONLY | O_CREAT | O_EXCL, PRIVATE)) == 0);
    }
    for (long number = 0; number < count; number++) {
        struct stat status;
        REQUIRE(stat(path_of(number), &status) == 0 && S_ISREG(status.st_mode));
    }
    DIR *folder = opendir(FOLDER);
    REQUIRE(folder != NULL);
    long listed = 0;
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        listed += entry->d_name[0] != '.';
    }
    REQUIRE(closedir(folder) == 0 && listed == count);
    remove_folder(count);
}

/* Of one file. It is cut before it is removed, since only that waits until its blocks are free. */
static void hold_pieces(long count)
{
    static long piece[PIECE_WORDS];
    int file = open(LARGE_FILE, O_RDWR | O_CREAT | O_EXCL, PRIVATE);
    REQUIRE(file >= 0);
    for (long number = 0; number < count; number++) {
        piece[0] = piece[PIECE_WORDS - 1] = number;
        REQUIRE(write(file, piece, sizeof(piece)) == sizeof(piece));
    }
    REQUIRE(fsync(file) == 0 && lseek(file, 0, SEEK_SET) == 0);
    for (long number = 0; number < count; number++) {
        REQUIRE(read(file, piece, sizeof(piece)) == sizeof(piece));
        REQUIRE(piece[0] == number && piece[PIECE_WORDS - 1] == number);
    }
    REQUIRE(ftruncate(file, 0) == 0 && close(file) == 0 && unlink(LARGE_FILE) == 0);
}

/* Each is one page of the same file. A child inherits them, stores to each, and exits. */
static void hold_mappings(long count)
{
    long page = sysconf(_SC_PAGESIZE);
    long **pages = (long **)calloc((size_t)count, sizeof(*pages));
    int file = open(MAPPED_FILE, O_RDWR | O_CREAT | O_EXCL, PRIVATE);
    REQUIRE(pages != NULL && ftruncate(file, count * page) == 0);
    for (long number = 0; number < count; number++) {
        pages[number] =
            mmap(NULL, (size_t)page, PROT_READ | PROT_WRITE, MAP_SHARED, file, number * page);
        REQUIRE(pages[number] != MAP_FAILED);
    }
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        for (long number = 0; number < count; number++) {
            *pages[number] = number;
        }
        _exit(0);
    }
    require_exit(child, 0);
    for (long number = 0; number < count; number++) {
        REQUIRE(*pages[number] == number && munmap(pages[number], (size_t)page) == 0);
    }
    REQUIRE(close(file) == 0 && unlink(MAPPED_FILE) == 0);
    free((void *)pages);
}

static void hold_objects(long count)
{
    struct object *list = NULL;
    for (long number = 0; number < count; number++) {
        struct object *object = malloc(sizeof(*object));
        REQUIRE(object != NULL);
        *object = (struct object){.next = list, .number = number};
        list = object;
    }
    while (list) {
        struct object *next = list->next;
        REQUIRE(list->number == --count);
        free(list);
        list = next;
    }
    REQUIRE(count == 0);
}

static void be_client(const struct sockaddr_in *server, int ready, long number)
{
    int own = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(own >= 0);
    long answer = 0;
    REQUIRE(close(ready) == 0);
    REQUIRE(connect(own, (const struct sockaddr *)server, sizeof(*server)) == 0);
    REQUIRE(write(own, &number, sizeof(number)) == sizeof(number));
    REQUIRE(read(own, &answer, sizeof(answer)) == sizeof(answer) && answer == -number);
    _exit(0);
}

/* All wait in connect before the first is served. */
static void hold_clients(long count)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    pid_t *clients = calloc((size_t)count, sizeof(*clients));
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(listener >= 0);
    int ready[2];
    REQUIRE(clients != NULL && pipe(ready) == 0 && bind(listener, name, sizeof(address)) == 0);
    REQUIRE(getsockname(listener, name, &(socklen_t){sizeof(address)}) == 0);
    REQUIRE(listen(listener, SHORT_BACKLOG) == 0);
    for (long number = 0; number < count; number++) {
        clients[number] = fork();
        REQUIRE(clients[number] >= 0);
        if (clients[number] == 0) {
            be_client(&address, ready[1], number);
        }
    }
    REQUIRE(close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 0);
    for (long served = 0; served < count; served++) {
        long number = 0;
        int client = accept(listener, NULL, NULL);
        REQUIRE(read(client, &number, sizeof(number)) == sizeof(number));
        REQUIRE(write(client, &(long){-number}, sizeof(number)) == sizeof(number));
        REQUIRE(close(client) == 0);
    }
    for (long number = 0; number < count; number++) {
        require_exit(clients[number], 0);
    }
    free(clients);
}

static const struct kind kinds[] = {
    {"processes", hold_processes}, {"files", hold_files},
    {"names", hold_names},         {"file-size", hold_pieces},
    {"mappings", hold_mappings},   {"objects", hold_objects},
    {"clients", hold_clients},     {0},
};

int main(int count, char **arguments)
{
    return run_kind(kinds, count, arguments);
}
