/* usage: with_terminal COMMAND...   Gives it a controlling terminal, and leaves its streams alone.
 */
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(bool holds)
{
    if (!holds) {
        perror("with_terminal");
        exit(EXIT_FAILURE);
    }
}

int main(int, char **arguments)
{
    int master = -1;
    int terminal = -1;
    require(openpty(&master, &terminal, NULL, NULL, NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        require(setsid() > 0 && ioctl(terminal, TIOCSCTTY, 0) == 0);
        close(master);
        close(terminal);
        execvp(arguments[1], arguments + 1);
        abort();
    }
    if (fork() == 0) {
        close(terminal);
        for (char shown[BUFSIZ]; read(master, shown, sizeof shown) > 0;) {
        }
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
