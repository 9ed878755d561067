/*
 * init does what the host asks over /dev/host, until it asks to power off. On a machine without
 * that device, it offers a shell on the console.
 */
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userland/init/init.h"

#define DEFAULT_TERMINAL_TYPE "vt100"
#define HOMES                 "/home"
#define USER_NAME             "user"
#define USER_HOME             HOMES "/" USER_NAME

/* Were 0, 1 or 2 free, init's own files would land there and be lost to a child's dup2. */
static void occupy_standard_descriptors(void)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0) {
        power_off();
    }
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        dup2(null, number);
    }
    if (null > STDERR_FILENO) {
        close(null);
    }
}

/* The release can't supply this folder, since all of its files are root's. */
static void make_user_home(void)
{
#ifdef __riffle__
    const struct passwd *user = access(USER_HOME, F_OK) == 0 ? NULL : getpwnam(USER_NAME);
    if (user != NULL && strcmp(user->pw_dir, USER_HOME) == 0) {
        (void)mkdir(HOMES, ACCESSPERMS);
        if (mkdir(USER_HOME, S_IRWXU) == 0) {
            (void)!chown(USER_HOME, user->pw_uid, user->pw_gid);
        }
    }
#endif
}

static void serve_shell(const struct frame *request)
{
    struct window_header window;
    size_t offset = sizeof window;
    const char *terminal_type = frame_string(request, &offset);
    memcpy(&window, request->payload, sizeof window);
    while (offset < request->header.size) {
        putenv((char *)frame_string(request, &offset)); /* the request lasts until power-off */
    }
    serve_console(window, terminal_type);
    channel_send(FRAME_DONE, NULL, 0);
}

static _Noreturn void serve_host(void)
{
    static struct frame request;
    for (;;) {
        channel_receive(&request);
        switch (request.header.type) {
        case FRAME_SHARE:
            serve_share(&request);
            break;
        case FRAME_CLOCK:
            serve_clock(&request);
            break;
        case FRAME_PUT:
            serve_put(&request);
            break;
        case FRAME_GET:
            serve_get(&request);
            break;
        case FRAME_EXECUTE:
            serve_execute(&request);
            attestation_start();
            break;
        case FRAME_SHELL:
            serve_shell(&request);
            break;
#ifdef __riffle__
        case FRAME_START_AGENT:
            serve_hosted_programs();
#endif
        default:
            /* A PROBE; or it was meant for a command that ended while it was on its way. */
            break;
        }
    }
}

int main(void)
{
    if (getpid() != 1) {
        static const char refusal[] = "init: only the system starts init; to stop, run poweroff\n";
        write_all(STDERR_FILENO, refusal, sizeof refusal - 1);
        return EXIT_FAILURE;
    }
    occupy_standard_descriptors();
    umask(S_IWGRP | S_IWOTH);
    /* Without that folder, commands run in / instead. */
    (void)!chdir(HOME_FOLDER);
    make_user_home();
    processes_start();
    messages_start();
    attestation_start();
    if (channel_open()) {
        serve_host();
    }
    serve_console((struct window_header){0}, DEFAULT_TERMINAL_TYPE);
    power_off();
}
