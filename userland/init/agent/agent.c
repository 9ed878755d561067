/*
 * The agent's loop. It never waits for a program or for a runner: the calls on relayed files pass
 * through it as records. It is a child of init, because a job whose parent is init counts as
 * orphaned, and could not be stopped.
 */
#include "userland/init/agent/agent.h"

#include "interfaces/protocols/vfs.h"
#include "userland/init/init.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_CANNOT_START 126
#define LONGEST_TEXT        (1U << 20) /* more than any exec takes */

enum slot {
    SLOT_HUB,
    SLOT_HOST,
    SLOT_CHILDREN,
    SLOT_COUNT,
};

static LIST_HEAD(, program) programs;
static int hub;

static struct program *find(uint32_t number)
{
    struct program *program = LIST_FIRST(&programs);
    while (program && program->number != number) {
        program = LIST_NEXT(program, in_list);
    }
    return program;
}

static void drop_texts(struct program *program)
{
    free(program->place.bytes);
    free(program->description.bytes);
    program->place = program->description = (struct text){.bytes = NULL};
}

static void forget(struct program *program)
{
    LIST_REMOVE(program, in_list);
    drop_texts(program);
    free(program);
}

static void tell(uint32_t number, enum hosted_kind kind, int64_t value, const char *words)
{
    static struct frame frame;
    struct hosted_header header = {.kind = kind, .program = number, .value = value};
    memcpy(frame.payload, &header, sizeof header);
    const char *end = stpcpy(frame.payload + sizeof header, words);
    channel_send_frame(&frame, FRAME_HOSTED, (size_t)(end - frame.payload));
}

/* Puts a FIFO's whole path in place of its name, and returns its length: zero, if it has none. */
static size_t spell_path(int folder, char *name, size_t length)
{
    char path[PATH_MAX];
    bool is_spelled = fchdir(folder) == 0 && getcwd(path, sizeof path);
    close(folder);
    (void)!chdir("/");
    if (!is_spelled) {
        return 0;
    }
    size_t start = strlen(path) + 1;
    memmove(name + start, name, length);
    *stpcpy(name, path) = '/';
    return start + length;
}

/* Returns false if the hub had no record. */
static bool pass_record_on(void)
{
    static struct frame frame;
    struct hosted_header header = {.kind = HOSTED_RELAY};
    char *record = frame.payload + sizeof header;
    ssize_t size = read(hub, record, FRAME_PAYLOAD_LIMIT - sizeof header);
    if (size <= 0) {
        return false;
    }
    struct relay_record call;
    memcpy(&call, record, sizeof call);
    header.program = call.owner;
    if (call.kind == RELAY_OPEN) {
        header.kind = HOSTED_FIFO;
        size =
            sizeof call + spell_path((int)call.position, record + sizeof call, size - sizeof call);
    }
    memcpy(frame.payload, &header, sizeof header);
    channel_send_frame(&frame, FRAME_HOSTED, sizeof header + (size_t)size);
    return true;
}

static int append(struct text *text, const char *bytes, size_t size)
{
    if (text->size + size > LONGEST_TEXT) {
        return E2BIG;
    }
    if (text->size + size > text->capacity) {
        size_t capacity = (2 * text->size) + size;
        char *larger = realloc(text->bytes, capacity);
        if (!larger) {
            return ENOMEM;
        }
        text->bytes = larger;
        text->capacity = capacity;
    }
    if (size > 0) {
        memcpy(text->bytes + text->size, bytes, size);
    }
    text->size += size;
    return 0;
}

static void add(uint32_t number, const char *place, size_t size)
{
    struct program *program = calloc(1, sizeof *program);
    if (!program) {
        tell(number, HOSTED_FAILED, STATUS_CANNOT_START, strerror(ENOMEM));
        return;
    }
    program->number = number;
    program->error = append(&program->place, place, size);
    LIST_INSERT_HEAD(&programs, program, in_list);
}

static void start(struct program *program)
{
    program->process = program->error ? -1 : program_start(program, hub);
    if (program->process < 0) {
        const char *reason = strerror(program->error ? program->error : errno);
        tell(program->number, HOSTED_FAILED, STATUS_CANNOT_START, reason);
        forget(program);
    } else {
        drop_texts(program);
    }
}

static void obey_about(struct program *program, const struct hosted_header *header,
                       const char *bytes, size_t size)
{
    bool runs = program->process > 0;
    if (header->kind == HOSTED_PART && !runs && !program->error) {
        program->error = append(&program->description, bytes, size);
    } else if (header->kind == HOSTED_START && !runs) {
        start(program);
    } else if (header->kind == HOSTED_SIGNAL && runs) {
        kill(program->process, (int)header->value);
    } else if (header->kind == HOSTED_SIGNAL_GROUP && runs) {
        if (kill(-program->process, (int)header->value) != 0) {
            kill(program->process, (int)header->value);
        }
    } else if (header->kind == HOSTED_GONE) {
        if (runs) {
            kill(-program->process, SIGKILL);
            kill(program->process, SIGKILL);
        }
        forget(program);
    }
}

static void obey_host(void)
{
    static struct frame frame;
    struct hosted_header header;
    channel_receive(&frame);
    if (frame.header.type != FRAME_HOSTED || frame.header.size < sizeof header) {
        return;
    }
    memcpy(&header, frame.payload, sizeof header);
    char *bytes = frame.payload + sizeof header;
    size_t size = frame.header.size - sizeof header;
    if (header.kind == HOSTED_RELAY) {
        memcpy(bytes + offsetof(struct relay_record, owner), &header.program,
               sizeof header.program);
        (void)!write(hub, bytes, size);
        return;
    }
    struct program *program = find(header.program);
    if (program) {
        obey_about(program, &header, bytes, size);
    } else if (header.kind == HOSTED_PLACE) {
        add(header.program, bytes, size);
    }
    if (header.kind == HOSTED_GONE) {
        struct relay_record record = {.kind = RELAY_BREAK, .owner = header.program};
        (void)!write(hub, &record, sizeof record);
    }
}

static void report(pid_t process, int status)
{
    struct program *program = LIST_FIRST(&programs);
    while (program && program->process != process) {
        program = LIST_NEXT(program, in_list);
    }
    if (program && WIFSTOPPED(status)) {
        tell(program->number, HOSTED_STOPPED, WSTOPSIG(status), "");
    } else if (program) {
        /* By then its runner must know which files are closed. No answer comes in to add more. */
        while (pass_record_on()) {
        }
        tell(program->number, HOSTED_ENDED, status, "");
        forget(program);
    }
}

static _Noreturn void run_agent(void)
{
    processes_start();
    hub = (int)ask_vfs_relay_hub(
        ENDPOINT_VFS, (struct vfs_relay_hub){.flags = O_CLOEXEC | O_NONBLOCK, .takes_fifos = true});
    while (hub >= 0) {
        struct pollfd slots[SLOT_COUNT] = {
            [SLOT_HUB] = {.fd = hub, .events = POLLIN},
            [SLOT_HOST] = {.fd = channel_descriptor(), .events = POLLIN},
            [SLOT_CHILDREN] = {.fd = processes_descriptor(), .events = POLLIN},
        };
        if (poll(slots, SLOT_COUNT, -1) < 0) {
            continue;
        }
        if (slots[SLOT_HUB].revents) {
            pass_record_on();
        }
        if (slots[SLOT_HOST].revents) {
            obey_host();
        }
        if (slots[SLOT_CHILDREN].revents) {
            processes_clear_wakeups();
            int status = 0;
            for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
                report(child, status);
            }
        }
    }
    _exit(EXIT_FAILURE);
}

void serve_hosted_programs(void)
{
    pid_t agent = fork_session();
    if (agent == 0) {
        run_agent();
    }
    uint32_t status = 0;
    while (agent > 0 && !processes_reap(agent, &status) && !power_off_requested()) {
        poll(&(struct pollfd){.fd = processes_descriptor(), .events = POLLIN}, 1, -1);
    }
    power_off();
}
