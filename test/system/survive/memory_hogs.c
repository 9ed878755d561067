/* Whoever takes all memory, by whatever road, gets an error or is the only one to die. */
#include "interfaces/version.h"
#include "support.h"

#include <elf.h>
#include <riffle/reserve.h>

#define PIPE_BYTES         0x10000
#define PIPES              1500 /* more than the reserves could back */
#define GROUP_BYTES        (64 * PAGE_BYTES)
#define TERABYTE           (1UL << 40)
#define MOST_SPARSE_TABLES 2048
#define SPARSE_OBJECTS     10000
#define MOST_RANGES        65536
#define SLACK_TABLES       400 /* of other processes, and of a move */

static char bytes[GROUP_BYTES];

static void *map_mebibyte(void)
{
    return mmap(NULL, MIB, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
}

/* Each mapping could be met when it was made, so only a fault can find memory gone. */
static void touch_everything(void)
{
    size_t count = system_now().total_frames * PAGE_BYTES / MIB;
    char **pieces = (char **)calloc(count, sizeof *pieces);
    for (size_t index = 0; index < count; index++) {
        pieces[index] = map_mebibyte();
        CHECK(pieces[index] != MAP_FAILED);
    }
    for (size_t offset = 0; offset < count * MIB; offset += PAGE_BYTES) {
        pieces[offset / MIB][offset % MIB] = 1;
    }
    free((void *)pieces);
}

static __attribute__((noinline)) void touch_stack(void)
{
    char stack[4 * PAGE_BYTES];
    explicit_bzero(stack, sizeof stack);
}

static void allocate_all(void)
{
    static void *volatile last;
    /* A rehearsal takes the page faults of failing and of reporting, while frames are left. */
    touch_stack();
    last = malloc(TERABYTE);
    report();
    for (size_t size = MIB; size >= 2 * PAGE_BYTES; size /= 2) {
        while ((last = malloc(size)) != NULL) {
        }
        CHECK_EQUAL(errno, ENOMEM);
    }
}

static void allocate_all_and_stop(void)
{
    allocate_all();
    report();
}

static pid_t start_hog(uid_t user)
{
    pid_t hog = offend(user, allocate_all_and_stop);
    CHECK(stops_with(hog, SIGSTOP));
    return hog;
}

static void keep_faulting(void)
{
    for (;;) {
        char *memory = map_mebibyte();
        if (memory != MAP_FAILED) {
            memset(memory, 1, MIB);
            munmap(memory, MIB);
        }
        usleep(TICK_US);
    }
}

static void check_only_the_hog_dies(uid_t user)
{
    pid_t roots = spawn_as(ROOT, keep_faulting);
    pid_t own = spawn_as(user, keep_faulting);
    CHECK(dies_of(spawn_as(user, touch_everything), SIGKILL));
    CHECK(is_alive(roots) && is_alive(own));
    check_system_well();
}

TEST(a_user_who_touches_all_memory_loses_that_process)
{
    pid_t others = spawn_as(BOB, keep_faulting);
    check_only_the_hog_dies(ALICE);
    CHECK(is_alive(others));
}

TEST(so_does_root)
{
    check_only_the_hog_dies(ROOT);
}

TEST(a_user_who_holds_all_memory_leaves_root_its_reserve)
{
    pid_t hog = start_hog(ALICE);
    check_system_well();
    CHECK(is_alive(hog));
}

static char *early_mapping;

static void touch_early_mapping(void)
{
    report();
    memset(early_mapping, 1, 8 * MIB);
}

TEST(a_fault_ends_the_hog_and_not_who_came_last)
{
    early_mapping = mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
    pid_t latecomer = spawn_as(BOB, touch_early_mapping);
    CHECK(stops_with(latecomer, SIGSTOP));
    pid_t hog = start_hog(ALICE);
    CHECK(kill(latecomer, SIGCONT) == 0 && exits_with(latecomer, 0) && dies_of(hog, SIGKILL));
}

TEST(roots_forks_end_the_hog_once_the_reserve_is_used)
{
    pid_t hog = start_hog(ALICE);
    while (is_alive(hog)) {
        spawn(idle);
    }
    check_system_well();
}

/* The buffers and the pages are half used beforehand, when memory is still plentiful. */
static void fill_components_after_memory(void)
{
    static int pipes[PIPES][2];
    int file = open("/tmp/filler", O_WRONLY | O_CREAT, S_IRWXU);
    CHECK(file >= 0 && unlink("/tmp/filler") == 0);
    for (int index = 0; index < PIPES; index++) {
        CHECK(pipe(pipes[index]) == 0);
        CHECK(index >= PIPES / 2 || write(pipes[index][1], bytes, 1) == 1 || errno == ENOMEM);
    }
    memset(bytes, 1, sizeof bytes);
    allocate_all();
    int refused = 0;
    for (int index = 0; index < PIPES; index++) {
        bool is_refused = write(pipes[index][1], bytes, PIPE_BYTES - 1) < 0;
        CHECK(!is_refused || errno == ENOMEM);
        refused += is_refused;
    }
    while (write(file, bytes, sizeof bytes) > 0) {
    }
    CHECK(errno == ENOSPC && refused > 0);
    report();
}

TEST(pipes_and_tmp_leave_the_components_their_reserve)
{
    const uid_t users[] = {ALICE, ROOT};
    for (size_t index = 0; index < sizeof users / sizeof users[0]; index++) {
        pid_t hog = offend(users[index], fill_components_after_memory);
        CHECK(stops_with(hog, SIGSTOP));
        struct system_info system = system_now();
        CHECK(system.free_frames > reserve_frames(system.total_frames, POOL_COMPONENT_HEAPS));
        CHECK(kill(hog, SIGKILL) == 0 && dies_of(hog, SIGKILL));
    }
    check_system_well();
}

static void read_sparsely(void)
{
    uint64_t before = system_now().table_frames;
    const volatile char *memory = mmap(NULL, TERABYTE, PROT_READ, PRIVATE, -1, 0);
    for (uint64_t offset = 0; offset < TERABYTE; offset += DIRECTORY_BYTES) {
        (void)memory[offset];
        CHECK(system_now().table_frames < before + MOST_SPARSE_TABLES + SLACK_TABLES);
    }
}

static void map_sparsely(void)
{
    uint64_t count = 0;
    while (mmap((void *)(MMAP_START + (count * DIRECTORY_BYTES)), PAGE_BYTES, PROT_READ,
                PRIVATE | MAP_FIXED, -1, 0) != MAP_FAILED) {
        count++;
    }
    CHECK(errno == ENOMEM && count > MOST_SPARSE_TABLES / 2 && count < MOST_SPARSE_TABLES);
}

/* Each table would lengthen a fork, during which the kernel takes no interrupt. */
TEST(a_sparse_mapping_gets_only_so_many_tables)
{
    pid_t bystander = spawn_as(ALICE, keep_faulting);
    CHECK(dies_of(spawn_as(ALICE, read_sparsely), SIGKILL));
    CHECK(dies_of(spawn_as(ROOT, read_sparsely), SIGKILL));
    CHECK(exits_with(spawn_as(ALICE, map_sparsely), 0) && is_alive(bystander));
}

/* Each object has a table to itself, which is folded. */
static void allocate_sparsely(void)
{
    static void *volatile last;
    uint64_t before = system_now().table_frames;
    for (unsigned count = 0; count < SPARSE_OBJECTS; count++) {
        last = aligned_alloc(DIRECTORY_BYTES, PAGE_BYTES);
        CHECK(last != NULL);
    }
    CHECK(system_now().table_frames < before + (SPARSE_OBJECTS / 8) + SLACK_TABLES);
}

TEST(a_sparse_heap_has_no_cap_and_needs_few_tables)
{
    CHECK(exits_with(spawn_as(ALICE, allocate_sparsely), 0));
}

static void map_every_other_page(void)
{
    uint64_t count = 0;
    while (mmap((void *)(MMAP_START + (2 * count * PAGE_BYTES)), PAGE_BYTES, PROT_READ,
                PRIVATE | MAP_FIXED, -1, 0) != MAP_FAILED) {
        count++;
    }
    CHECK(errno == ENOMEM && count > MOST_RANGES && count < 2UL * MOST_RANGES);
    CHECK(fork_all(idle) <= 1 && errno == ENOMEM);
    hold();
}

TEST(mappings_run_out_before_vm_grows_large)
{
    offend(ALICE, map_every_other_page);
    check_system_well();
}

static void execute_huge(uint16_t type)
{
    struct {
        Elf64_Ehdr header;
        Elf64_Phdr text;
        Elf64_Phdr notes;
        Elf64_Nhdr note;
        char owner[INTERFACE_NOTE_BYTES - sizeof(Elf64_Nhdr) - sizeof(uint64_t)];
        uint64_t version;
    } file = {
        {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
         .e_type = type,
         .e_machine = EM_X86_64,
         .e_version = EV_CURRENT,
         .e_phoff = sizeof(Elf64_Ehdr),
         .e_phentsize = sizeof(Elf64_Phdr),
         .e_phnum = 2},
        {.p_type = PT_LOAD, .p_flags = PF_X, .p_filesz = TERABYTE / 2, .p_memsz = TERABYTE / 2},
        {.p_type = PT_NOTE,
         .p_offset = offsetof(__typeof__(file), note),
         .p_filesz = INTERFACE_NOTE_BYTES},
        {sizeof INTERFACE_NOTE_OWNER, sizeof file.version, INTERFACE_NOTE_TYPE},
        INTERFACE_NOTE_OWNER,
        INTERFACE_VERSION};
    int descriptor = open("/tmp/huge", O_WRONLY | O_CREAT, S_IRWXU);
    CHECK(write(descriptor, &file, sizeof file) > 0 && ftruncate(descriptor, TERABYTE) == 0);
    CHECK_FAILS(execl("/tmp/huge", "huge", NULL), ENOMEM);
    CHECK(unlink("/tmp/huge") == 0);
}

TEST(no_one_call_keeps_a_server_for_long)
{
    CHECK(setuid(ALICE) == 0);
    execute_huge(ET_DYN);
    execute_huge(ET_REL);
    char *memory = malloc(40 * MIB);
    CHECK_EQUAL(read(open("/dev/urandom", O_RDONLY), memory, 40 * MIB), 40 * MIB);
    /* A file's bytes go in pieces, but the caller sees one transfer. */
    int file = open("/tmp/long", O_RDWR | O_CREAT, S_IRWXU);
    memcpy(memory + (33 * MIB), "last", sizeof "last");
    CHECK(unlink("/tmp/long") == 0 && write(file, memory, 34 * MIB) == 34 * MIB);
    memset(memory, 0, 40 * MIB);
    CHECK_EQUAL(pread(file, memory, 40 * MIB, MIB), 33 * MIB);
    CHECK_STRING(memory + (32 * MIB), "last");
    free(memory);
}
