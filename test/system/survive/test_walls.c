/* What an ordinary user can't reach: others' files and memory, the builds, and the components. */
#include "support.h"

#include "interfaces/protocols/block.h"
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/vfs.h"
#include "interfaces/protocols/vm.h"

#include <dirent.h>
#include <riffle/service.h>
#include <sys/mount.h>

#define REQUEST_TYPES 40

static void make_files(void)
{
    CHECK(mkdir("closed", S_IRWXU) == 0 && creat("closed/file", ACCESSPERMS) >= 0);
    CHECK(creat("own", S_IRUSR | S_IWUSR) >= 0 && creat("runs", S_IXUSR | S_IXGRP | S_IXOTH) >= 0);
}

static void try_files(void)
{
    CHECK_FAILS(open("own", O_RDONLY), EACCES);
    CHECK_FAILS(open("runs", O_RDONLY), EACCES);
    CHECK_FAILS(open("closed/file", O_RDONLY), EACCES);
    CHECK(opendir("closed") == NULL && errno == EACCES);
    CHECK_FAILS(link("own", "mine"), EPERM);
    CHECK_FAILS(chmod("own", ACCESSPERMS), EPERM);
    CHECK_FAILS(chown("own", BOB, BOB), EPERM);
    CHECK_FAILS(truncate("own", 0), EACCES);
    CHECK(symlink("closed/file", "pointer") == 0);
    CHECK_FAILS(open("pointer", O_RDONLY), EACCES);
}

TEST(a_user_cannot_read_anothers_files)
{
    CHECK(mkdir("walls", 0) == 0 && mkdir("/tmp/walls", 0) == 0);
    const char *const folders[] = {"walls", "/tmp/walls"};
    for (size_t index = 0; index < sizeof folders / sizeof folders[0]; index++) {
        CHECK(chmod(folders[index], ACCESSPERMS) == 0 && chdir(folders[index]) == 0);
        CHECK(exits_with(spawn_as(ALICE, make_files), 0) &&
              exits_with(spawn_as(BOB, try_files), 0));
    }
    CHECK_EQUAL(system("rm -r /tmp/walls"), 0);
}

static int64_t ask(endpoint_t server, int type, uint64_t first_word)
{
    static char bytes[PAGE_BYTES];
    struct message message = {
        .type = type, .payload = {{first_word}}, .buffers = {buffer_out(bytes, sizeof bytes)}};
    return ipc_call(server, &message);
}

/* Handles are a slot and a generation, so they are easy to guess, and must be of no use. */
TEST(a_user_cannot_read_anothers_memory)
{
    pid_t other = offend(ALICE, hold);
    CHECK(setuid(BOB) == 0);
    for (uint64_t slot = 0; slot < 2UL * COMPONENT_SLOTS; slot++) {
        uint64_t handle = slot | ENDPOINT_SLOTS;
        char byte = 0;
        CHECK_EQUAL(kernel_space_read((space_t)handle, STACK_START, &byte, 1), -EPERM);
        CHECK_EQUAL(kernel_process_registers((endpoint_t)handle, &(struct registers){0}), -EPERM);
        CHECK_EQUAL(buffer_read((struct buffer){.grant = (grant_t)handle}, 0, &byte, 1), -EPERM);
        for (int type = VM_SPACE_CREATE; type <= VM_SPACE_CHANGE; type++) {
            CHECK_EQUAL(ask(ENDPOINT_VM, type, handle), -EPERM);
        }
        for (int type = VFS_PROCESS_CREATE; type <= VFS_SHUTDOWN; type++) {
            CHECK_EQUAL(ask(ENDPOINT_VFS, type, handle), -EPERM);
        }
    }
    CHECK_FAILS(kill(other, SIGSEGV), EPERM);
}

TEST(a_user_cannot_read_the_builds)
{
    struct message inspect = {.type = RM_INSPECT};
    strcpy(PAYLOAD_AS(struct rm_service, &inspect.payload)->name, "vfs");
    CHECK(setuid(ALICE) == 0);
    CHECK_EQUAL(ipc_call(ENDPOINT_RM, &inspect), -EPERM);
    CHECK_EQUAL(ask(ENDPOINT_VIRTIO_BLK, BLOCK_READ, 0), -EPERM);
    CHECK_FAILS(mknod("/tmp/disk", S_IFBLK | S_IRWXU, 0), EPERM);
    CHECK_FAILS(mount("none", "/mnt", "tmpfs", 0, NULL), EPERM);
    CHECK_FAILS(open("/dev/host", O_RDONLY), EACCES);
    DIR *devices = opendir("/dev");
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(devices)) != NULL;) {
        CHECK(fstatat(dirfd(devices), entry->d_name, &status, 0) == 0 && !S_ISBLK(status.st_mode));
    }
    closedir(devices);
}

static bool is_public(const char *name)
{
    static const char *const names[] = {"rm", "vm", "pm", "vfs", "attest"};
    for (size_t index = 0; index < sizeof names / sizeof names[0]; index++) {
        if (strcmp(name, names[index]) == 0) {
            return true;
        }
    }
    return false;
}

TEST(a_user_cannot_signal_a_component_or_talk_to_a_driver)
{
    static struct rm_status statuses[RM_MAX_SERVICES];
    CHECK(setuid(ALICE) == 0);
    size_t count = read_statuses(statuses);
    for (size_t index = 0; index < count; index++) {
        endpoint_t endpoint = (endpoint_t)service_look_up(statuses[index].name);
        if (statuses[index].state != RM_RUNNING || endpoint >= FIXED_SLOTS) {
            continue; /* another test's own */
        }
        CHECK_EQUAL(ipc_notify(endpoint), -EPERM);
        CHECK_EQUAL(ipc_send(endpoint, &(struct message){.type = PM_SIGNAL_GROUP}), -EPERM);
        CHECK_EQUAL(kernel_process_interrupt(endpoint), -EPERM);
        for (uint16_t type = 0; type < REQUEST_TYPES && !is_public(statuses[index].name); type++) {
            CHECK_EQUAL(ask(endpoint, type, 0), -EPERM);
        }
    }
    /* No component has a process ID, so this would reach only the user's own. */
    CHECK_FAILS(kill(-1, SIGKILL), EPERM);
    CHECK_FAILS(kill(1, SIGKILL), EPERM);
    CHECK_EQUAL(ask(ENDPOINT_PM, PM_SIGNAL_GROUP, 0), -EPERM);
    CHECK_EQUAL(ask(ENDPOINT_PM, PM_POWER_OFF, 0), -EPERM);
    CHECK_EQUAL(kernel_log_read((char[LOG_BYTES]){0}), -EPERM);
}
