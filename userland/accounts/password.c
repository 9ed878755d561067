/* Reading and hashing passwords. The terminal's echo comes back however the reading ends. */
#include "userland/accounts/password.h"

#include "userland/common/manager.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The C library's, which crypt calls for this kind of hash. It returns `hash`, or else a string
 * that starts with `*`. */
char *__crypt_sha512(const char *password, const char *setting, char *hash);

/* A byte at a time, so that what follows the line is left for the next program. */
static bool read_line(char line[PASSWORD_SIZE], char cancel)
{
    size_t length = 0;
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n' && byte != cancel) {
        if (length < PASSWORD_SIZE) {
            line[length++] = byte;
        }
    }
    if (byte != '\n' || length == PASSWORD_SIZE) {
        return false;
    }
    line[length] = '\0';
    return true;
}

void password_read(const char *prompt, char password[PASSWORD_SIZE])
{
    struct termios saved = {0};
    bool is_terminal = tcgetattr(STDIN_FILENO, &saved) == 0;
    if (is_terminal) {
        /* Ctrl-C ends the line instead of the program. */
        struct termios unseen = saved;
        unseen.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
        unseen.c_cc[VEOL] = saved.c_cc[VINTR];
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &unseen);
        fputs(prompt, stderr);
    }
    bool is_read = read_line(password, (char)saved.c_cc[VINTR]);
    if (is_terminal) {
        tcsetattr(STDIN_FILENO, TCSANOW, &saved);
        fputs("\n", stderr);
    }
    if (!is_read) {
        fail(EXIT_FAILURE, "no password was given, or one of over %d bytes", PASSWORD_SIZE - 1);
    }
}

bool password_hash(const char *password, const char *setting, char hash[HASH_SIZE])
{
    return __crypt_sha512(password, setting, hash) == hash;
}

char *password_field(char *line, const char *user)
{
    size_t length = strlen(user);
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        line += strlen(BYTE_ORDER_MARK);
    }
    line += strspn(line, " \t");
    return strncmp(line, user, length) == 0 && line[length] == ':' ? line + length + 1 : NULL;
}
