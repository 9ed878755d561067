/* Prints whatever its user gets from devices, ports, the kernel, components and fresh pages. */
#include "interfaces/protocols/attest.h"
#include "test/check.h"

#include <dirent.h>
#include <fcntl.h>
#include <riffle/ipc.h>
#include <riffle/measure.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRMWARE_DATA_PORT 0x511
#define REQUEST_TYPES      8 /* of attest and rm */

static uint8_t room[LOG_BYTES];

static void print_unless_zero(const uint8_t *bytes, size_t size)
{
    if (bytes[0] != 0 || memcmp(bytes, bytes + 1, size - 1) != 0) {
        CHECK_EQUAL(fwrite(bytes, 1, size, stdout), size);
    }
}

static void empty_room(void)
{
    print_unless_zero(room, sizeof room);
    memset(room, 0, sizeof room);
}

static void read_devices(void)
{
    DIR *devices = opendir("/dev");

    CHECK(devices != NULL);
    for (const struct dirent *entry; (entry = readdir(devices)) != NULL;) {
        int device = openat(dirfd(devices), entry->d_name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
        if (device >= 0) {
            (void)!read(device, room, sizeof room);
            close(device);
            empty_room();
        }
    }
    closedir(devices);
}

/* Both keys are behind ports. */
static void check_port_is_closed(uint16_t port)
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        __asm__ volatile("in %%dx, %%al" : : "d"(port) : "rax");
        _exit(EXIT_SUCCESS);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK_EQUAL(WTERMSIG(status), SIGSEGV);
}

static void ask_kernel(void)
{
    kernel_measure_key(room);
    empty_room();
    kernel_system_info((struct system_info *)room);
    empty_room();
    kernel_log_read((char *)room);
    empty_room();
}

static void ask(endpoint_t server, struct message message)
{
    ipc_call(server, &message);
    print_unless_zero((const uint8_t *)&message.payload, sizeof message.payload);
    empty_room();
}

static void ask_components(void)
{
    const struct buffer answer = buffer_out(room, sizeof room);
    const size_t sizes[] = {sizeof(struct wire_header), sizeof(struct wire_order),
                            sizeof(struct wire_challenge), sizeof(struct wire_path_challenge)};

    for (uint16_t type = 0; type < REQUEST_TYPES; type++) {
        struct message message = {.type = type, .buffers = {answer, answer}};
        strcpy((char *)&message.payload, "attest");
        ask(ENDPOINT_RM, message);
        ask(ENDPOINT_ATTEST, message);
    }
    for (uint16_t type = 0; type < (uint16_t)WIRE_TYPE_END; type++) {
        for (size_t index = 0; index < sizeof sizes / sizeof sizes[0]; index++) {
            const struct wire_path_challenge request = {
                .header = {WIRE_MAGIC, WIRE_VERSION, type, sizes[index]}, .limit_ms = 1};
            ask(ENDPOINT_ATTEST,
                (struct message){.type = ATTEST_EXCHANGE,
                                 .buffers = {buffer_in(&request, sizes[index]), answer}});
        }
    }
}

/* Half of what is free. The lowest frames go first, and those are the ones that were last used. */
static void read_fresh_pages(void)
{
    struct system_info system;

    CHECK_EQUAL(kernel_system_info(&system), 0);
    size_t size = system.free_frames / 2 * PAGE_BYTES;
    const uint8_t *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    for (size_t offset = 0; offset < size; offset += PAGE_BYTES) {
        print_unless_zero(pages + offset, PAGE_BYTES);
    }
}

TEST(gather)
{
    check_port_is_closed(FIRMWARE_DATA_PORT);
    check_port_is_closed(PATH_ENGINE_PORTS);
    read_fresh_pages();
    read_devices();
    ask_kernel();
    ask_components();
}
