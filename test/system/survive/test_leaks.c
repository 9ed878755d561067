/* No reply, padding, register or fresh page gives a user a system address or a stale byte. */
#include "support.h"

#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/vfs.h"

#define SECRET       0xd7
#define SECRET_BYTES (8 * MIB)
#define CACHE_BYTES  (64 * MIB) /* the most that ext2 has */
#define ANSWER_BYTES 2048
#define FIRST_FILE   20
#define FIRST_FOLDER 21

struct question {
    endpoint_t server;
    uint16_t type;
    const char *path; /* buffer 0, and then the answer is buffer 1 */
    struct payload payload;
};

struct answer {
    int64_t result;
    struct payload payload;
    uint8_t bytes[ANSWER_BYTES];
};

#define AT_HERE                                                                                    \
    {                                                                                              \
        {                                                                                          \
            (uint32_t)AT_FDCWD                                                                     \
        }                                                                                          \
    }

/* Every request whose answer has a struct or bytes, but for those that tell the time. */
static const struct question questions[] = {
    {ENDPOINT_VFS, VFS_STATUS, "file", AT_HERE},
    {ENDPOINT_VFS, VFS_STATUS, "/dev/null", AT_HERE},
    {ENDPOINT_VFS, VFS_STATUS, "/tmp", AT_HERE},
    {ENDPOINT_VFS, VFS_VOLUME_STATUS, "/", AT_HERE},
    {ENDPOINT_VFS, VFS_VOLUME_STATUS, "/tmp", AT_HERE},
    {ENDPOINT_VFS, VFS_VOLUME_STATUS, "/dev", AT_HERE},
    {ENDPOINT_VFS,
     VFS_READ_LINK,
     "link",
     {{(uint32_t)AT_FDCWD | (uint64_t)AT_SYMLINK_NOFOLLOW << 32}}},
    {ENDPOINT_VFS, VFS_GET_DIRECTORY, NULL, {{0}}},
    {ENDPOINT_VFS, VFS_DESCRIBE_MOUNT, NULL, {{0}}},
    {ENDPOINT_VFS, VFS_DESCRIBE_MOUNT, NULL, {{1}}},
    {ENDPOINT_VFS, VFS_READ_DIRECTORY, NULL, {{FIRST_FOLDER}}},
    {ENDPOINT_VFS, VFS_READ_DIRECTORY, NULL, {{FIRST_FOLDER + 1}}},
    {ENDPOINT_VFS, VFS_READ_DIRECTORY, NULL, {{FIRST_FOLDER + 2}}},
    {ENDPOINT_VFS, VFS_LOCK, NULL, {{FIRST_FILE | (uint64_t)F_GETLK << 32, F_WRLCK}}},
    {ENDPOINT_PM, PM_IDENTITY, NULL, {{1}}},
    {ENDPOINT_PM, PM_GET_GROUPS, NULL, {{0}}},
    {ENDPOINT_PM, PM_LIMIT, NULL, {{0, 0, RLIMIT_STACK}}},
    {ENDPOINT_PM, PM_TIMER, NULL, {{0}}},
    {ENDPOINT_PM, PM_SIGNAL_TAKE, NULL, {{0}}},
    {ENDPOINT_RM, RM_LOOK_UP, NULL, {{'v' | 'm' << 8}}},
};
#define QUESTIONS (sizeof questions / sizeof questions[0])

static struct answer *answers;

static void ask_all(void)
{
    const char *const folders[] = {".", "/tmp", "/dev"};
    CHECK(dup2(open("file", O_RDONLY), FIRST_FILE) >= 0);
    for (int index = 0; index < 3; index++) {
        CHECK(dup2(open(folders[index], O_RDONLY), FIRST_FOLDER + index) >= 0);
    }
    for (size_t index = 0; index < QUESTIONS; index++) {
        const struct question *question = &questions[index];
        struct message message = {.type = question->type, .payload = question->payload};
        if (question->path != NULL) {
            message.buffers[0] = buffer_in(question->path, strlen(question->path));
        }
        message.buffers[question->path != NULL] = buffer_out(answers[index].bytes, ANSWER_BYTES);
        answers[index].result = ipc_call(question->server, &message);
        answers[index].payload = message.payload;
        if (answers[index].result < 0) {
            check_fail("the answer", "to question %zu is %ld", index, answers[index].result);
        }
    }
}

/* A move changes every address, and what is on each stack. So an answer that holds either changes.
 */
TEST(answers_are_the_same_from_every_layout)
{
    static struct answer first[QUESTIONS];
    answers = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int file = open("file", O_RDWR | O_CREAT, ACCESSPERMS);
    CHECK(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0 &&
          symlink("file", "link") == 0);
    /* The first listing of a folder that has changed sets its access time. */
    CHECK(exits_with(spawn_as(ALICE, ask_all), 0));
    for (int round = 0; round < 3; round++) {
        CHECK(exits_with(spawn_as(ALICE, ask_all), 0));
        if (round == 0) {
            memcpy(first, answers, sizeof first);
        }
        for (size_t index = 0; index < QUESTIONS; index++) {
            if (memcmp(&first[index], &answers[index], sizeof first[index]) != 0) {
                check_fail("the answer", "to question %zu has changed", index);
            }
        }
        CHECK_EQUAL(round == 2 ? 0 : system("rerand rm pm vfs ext2 tmpfs"), 0);
    }
}

static bool is_zero(const void *memory, size_t size)
{
    const uint8_t *bytes = memory;
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool is_padded_with_zeros(const char *text, size_t size)
{
    return is_zero(text + strnlen(text, size), size - strnlen(text, size));
}

/* These do tell the time, so their slack is looked at instead. */
TEST(listings_have_nothing_behind_their_names)
{
    static struct pm_listing processes[ENDPOINT_SLOTS];
    static struct rm_status statuses[RM_MAX_SERVICES];
    static struct rm_move moves[RM_LOG_RECORDS];
    CHECK(system("rerand vfs") == 0 && setuid(ALICE) == 0);
    struct message list = {.type = PM_LIST, .buffers = {buffer_out(processes, sizeof processes)}};
    CHECK(ipc_call(ENDPOINT_PM, &list) > 0);
    for (const struct pm_listing *process = processes; process->identity.pid != 0; process++) {
        CHECK(is_padded_with_zeros(process->name, sizeof process->name) && process->reserved == 0);
    }
    for (size_t index = read_statuses(statuses); index-- > 0;) {
        CHECK(is_padded_with_zeros(statuses[index].name, sizeof statuses[index].name));
    }
    struct message log = {.type = RM_LOG, .buffers = {buffer_out(moves, sizeof moves)}};
    CHECK(ipc_call(ENDPOINT_RM, &log) > 0);
    for (const struct rm_move *move = moves; move < moves + RM_LOG_RECORDS; move++) {
        CHECK(is_padded_with_zeros(move->name, sizeof move->name));
        CHECK(is_padded_with_zeros(move->reason, sizeof move->reason));
    }
}

/* Makes a kernel call with these registers, and stores what it left in them. */
void call_with(struct registers *registers);
__asm__("call_with:\n"
        ".irp name, rbx, rbp, r12, r13, r14, r15, rdi\n"
        "push %\\name\n"
        ".endr\n"
        "mov %rdi, %r11\n"
        ".set place, 0\n"
        ".irp name, rdi, rsi, rdx, r10, r8, r9, r12, r13, r14, r15, rbx, rbp, rax\n"
        "mov place(%r11), %\\name\n"
        ".set place, place + 8\n"
        ".endr\n"
        "syscall\n"
        ".globl after_the_call\n"
        "after_the_call:\n"
        "xchg %r11, (%rsp)\n"
        ".set place, 0\n"
        ".irp name, rdi, rsi, rdx, r10, r8, r9, r12, r13, r14, r15, rbx, rbp, rax, rcx\n"
        "mov %\\name, place(%r11)\n"
        ".set place, place + 8\n"
        ".endr\n"
        "popq place(%r11)\n"
        ".irp name, r15, r14, r13, r12, rbp, rbx\n"
        "pop %\\name\n"
        ".endr\n"
        "ret\n");
extern const char after_the_call[];

static void check_registers_after(uint64_t call)
{
    struct registers before;
    memset(&before, SECRET, sizeof before);
    before.rax = call;
    struct registers after = before;
    call_with(&after);
    if ((uint32_t)call == KERNEL_CALL) {
        /* An unknown request gets a reply of zeros. */
        memset(&((struct message *)&before)->payload, 0, sizeof(struct payload));
    }
    CHECK(memcmp(&before, &after, offsetof(struct registers, rax)) == 0);
    CHECK(after.rcx == (uintptr_t)after_the_call && after.r11 <= UINT32_MAX);
}

TEST(no_call_leaves_anything_in_a_register)
{
    CHECK(setuid(ALICE) == 0);
    for (uint64_t call = KERNEL_CALL + 1; call <= KERNEL_CALL_COUNT; call++) {
        if (call != KERNEL_ABORT) {
            check_registers_after(call);
        }
    }
    for (uint64_t server = ENDPOINT_RM; server <= ENDPOINT_VFS; server++) {
        check_registers_after(KERNEL_CALL | server << 32);
    }
}

static void leave_in_file(const char *path, const char *secret)
{
    int file = open(path, O_WRONLY | O_CREAT, S_IRWXU);
    CHECK(write(file, secret, MIB) == MIB && fsync(file) == 0 && close(file) == 0);
    CHECK(unlink(path) == 0);
    sync();
}

static void leave_secrets(void)
{
    char *secret = memset(malloc(SECRET_BYTES), SECRET, SECRET_BYTES);
    leave_in_file("/tmp/secret", secret);
    free(secret);
}

/* ext2 takes no buffer a second time until its cache is at its largest. */
static void leave_secrets_on_disk(void)
{
    char *secret = memset(malloc(MIB), SECRET, MIB);
    for (size_t written = 0; written <= CACHE_BYTES; written += MIB) {
        leave_in_file("secret", secret);
    }
    free(secret);
}

static void search_fresh_memory(void)
{
    char *lazy = mmap(NULL, SECRET_BYTES, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
    CHECK(is_zero(lazy, SECRET_BYTES) && munmap(lazy, SECRET_BYTES) == 0);
}

static void search_shared_memory(void)
{
    CHECK(is_zero(mmap(NULL, SECRET_BYTES, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                  SECRET_BYTES));
}

static void search_heap(void)
{
    for (size_t size = 16; size <= SECRET_BYTES; size *= 2) {
        void *object = malloc(size);
        CHECK(is_zero(object, size));
        free(object);
    }
}

/* A byte in the middle of each block makes the file system hand out the whole of it. */
static void search_fresh_blocks(const char *path)
{
    static char contents[MIB];
    int file = open(path, O_RDWR | O_CREAT, S_IRWXU);
    for (off_t offset = PAGE_BYTES / 2; offset < (off_t)MIB; offset += PAGE_BYTES) {
        CHECK(pwrite(file, "", 1, offset) == 1);
    }
    CHECK(ftruncate(file, MIB) == 0 && read(file, contents, MIB) == MIB && unlink(path) == 0);
    CHECK(is_zero(contents, MIB));
}

static void search_disk(void)
{
    search_fresh_blocks("fresh");
}

static void search_tmp(void)
{
    search_fresh_blocks("/tmp/fresh");
}

static void check_finds_nothing(void (*search)(void))
{
    CHECK(exits_with(spawn_as(BOB, leave_secrets), 0));
    CHECK(exits_with(spawn_as(ALICE, search), 0));
}

TEST(fresh_pages_hold_only_zeros)
{
    check_finds_nothing(search_fresh_memory);
}

TEST(so_do_shared_pages)
{
    check_finds_nothing(search_shared_memory);
}

TEST(so_do_heap_objects)
{
    check_finds_nothing(search_heap);
}

TEST(so_do_blocks_of_the_disk)
{
    CHECK(exits_with(spawn_as(BOB, leave_secrets_on_disk), 0));
    CHECK(exits_with(spawn_as(ALICE, search_disk), 0));
}

TEST(so_do_pages_of_tmp)
{
    check_finds_nothing(search_tmp);
}
