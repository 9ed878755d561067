/* Leaving a function or a program, and starting other programs. */
#include "test/check.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static sigjmp_buf place;

static bool is_blocked(int number)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static void jump_back(int number)
{
    siglongjmp(place, number);
}

static void do_nothing(int number __attribute__((unused)))
{
}

static int status_of(pid_t child)
{
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    return status;
}

static void write_file(const char *path, const char *text, mode_t mode)
{
    int descriptor = creat(path, mode);
    CHECK_EQUAL(write(descriptor, text, strlen(text)), strlen(text));
    close(descriptor);
}

TEST(longjmp_never_makes_setjmp_return_zero)
{
    static int jumps;
    switch (setjmp(place)) {
    case 0:
        CHECK_EQUAL(jumps++, 0);
        longjmp(place, 0);
    case 1:
        CHECK_EQUAL(jumps++, 1);
        longjmp(place, -7);
    case -7:
        CHECK_EQUAL(jumps++, 2);
        break;
    default:
        break;
    }
    CHECK_EQUAL(jumps, 3);
}

TEST(siglongjmp_restores_the_mask_only_if_it_was_saved)
{
    CHECK(signal(SIGUSR1, jump_back) != SIG_ERR);
    if (sigsetjmp(place, 1) == 0) {
        CHECK(raise(SIGUSR1) != 0);
    }
    CHECK(!is_blocked(SIGUSR1));
    if (sigsetjmp(place, 0) == 0) {
        CHECK(raise(SIGUSR1) != 0);
    }
    CHECK(is_blocked(SIGUSR1));
}

TEST(abort_outlasts_a_mask_and_a_handler)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGABRT, do_nothing);
        sighold(SIGABRT);
        abort();
    }
    int status = status_of(child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

TEST(system_reports_how_the_command_ended)
{
    CHECK(system(NULL) != 0);
    CHECK_EQUAL(WEXITSTATUS(system("exit 7")), 7);
    CHECK_EQUAL(WTERMSIG(system("kill -INT $$")), SIGINT);
    CHECK_EQUAL(system("kill -INT $PPID"), 0);
    CHECK(!is_blocked(SIGCHLD));
}

TEST(popen_works_in_both_directions)
{
    FILE *sink = popen("tr a-z A-Z >shouted", "w");
    CHECK(sink != NULL && fputs("quiet\n", sink) >= 0);
    CHECK_EQUAL(pclose(sink), 0);

    FILE *source = popen("cat shouted; exit 3", "r");
    char *line = NULL;
    size_t capacity = 0;
    CHECK_EQUAL(getline(&line, &capacity, source), 6);
    CHECK_STRING(line, "QUIET\n");
    CHECK_EQUAL(getline(&line, &capacity, source), -1);
    CHECK_EQUAL(WEXITSTATUS(pclose(source)), 3);
    free(line);
}

TEST(fclose_ends_a_command_as_pclose_does)
{
    FILE *earlier = fopen("/dev/null", "r");
    CHECK_EQUAL(fclose(popen("true", "r")), 0);
    CHECK_FAILS(wait(NULL), ECHILD);
    CHECK_EQUAL(fclose(earlier), 0);
    FILE *later = popen("echo x", "r");
    CHECK(later != NULL && getc(later) == 'x' && pclose(later) == 0);
}

TEST(execvp_searches_the_path_and_runs_a_bare_script)
{
    write_file("script", "exit $1\n", S_IRWXU);
    write_file("data", "exit 0\n", S_IRUSR);
    CHECK_EQUAL(setenv("PATH", "/nowhere::/bin", 1), 0);
    CHECK_FAILS(execlp("missing", "missing", NULL), ENOENT);
    CHECK_FAILS(execlp("data", "data", NULL), EACCES);
    pid_t child = fork();
    if (child == 0) {
        _exit(execlp("script", "script", "42", NULL));
    }
    CHECK_EQUAL(WEXITSTATUS(status_of(child)), 42);
}

TEST(posix_spawn_applies_actions_and_attributes)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* These are the numbers that posix_spawn's own pipe would have. */
    for (int target = 3; target <= 6; target++) {
        posix_spawn_file_actions_addopen(&actions, target, "out", O_WRONLY | O_CREAT, S_IRWXU);
    }
    posix_spawn_file_actions_adddup2(&actions, 4, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    char *words[] = {"sh", "-c", "echo $WORD", NULL};
    char *environment[] = {"WORD=spawned", NULL};
    pid_t child = 0;
    CHECK_EQUAL(posix_spawn(&child, "/missing", &actions, NULL, words, environment), ENOENT);
    CHECK_FAILS(wait(NULL), ECHILD);
    CHECK_EQUAL(posix_spawnp(&child, "sh", &actions, &attributes, words, environment), 0);
    CHECK_EQUAL(getpgid(child), child);
    CHECK_EQUAL(status_of(child), 0);
    CHECK_EQUAL(system("grep -qx spawned out"), 0);
    posix_spawn_file_actions_destroy(&actions);
}
