/* Sets a user's password. The new file takes the old one's place whole, or not at all. */
#include "userland/accounts/password.h"
#include "userland/common/manager.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRAFT_PATH  SHADOW_PATH ".new"
#define DRAFT_MODE  0600
#define SALT_LENGTH 16

static const char usage[] =
    "usage: passwd [USER]\n"
    "Sets the password that su asks for: USER's, or root's. Needs root. Without a terminal, the\n"
    "password is the first line of standard input.\n";

static void choose_hash(char hash[HASH_SIZE])
{
    char password[PASSWORD_SIZE];
    password_read("New password: ", password);
    if (isatty(STDIN_FILENO)) {
        char again[PASSWORD_SIZE];
        password_read("Again: ", again);
        if (strcmp(password, again) != 0) {
            fail(EXIT_FAILURE, "the two differ, so nothing was changed");
        }
    }
    if (password[0] == '\0') {
        fail(EXIT_FAILURE, "a password can't be empty");
    }
    static const char letters[] =
        "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    unsigned char random[SALT_LENGTH];
    char setting[sizeof HASH_PREFIX + SALT_LENGTH] = HASH_PREFIX;
    if (getentropy(random, sizeof random) != 0) {
        fail(EXIT_FAILURE, "no random bytes: %s", strerror(errno));
    }
    for (size_t index = 0; index < SALT_LENGTH; index++) {
        setting[strlen(HASH_PREFIX) + index] = letters[random[index] % strlen(letters)];
    }
    if (!password_hash(password, setting, hash)) {
        fail(EXIT_FAILURE, "can't hash the password");
    }
}

static bool copy_others(FILE *draft, const char *user)
{
    FILE *shadow = fopen(SHADOW_PATH, "r");
    if (shadow == NULL) {
        return errno == ENOENT;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, shadow) > 0) {
        if (password_field(line, user) == NULL) {
            fputs(line, draft);
        }
    }
    bool is_whole = feof(shadow);
    free(line);
    fclose(shadow);
    return is_whole;
}

/* The draft is also the lock that keeps two runs from losing each other's change. */
static void store(const char *user, const char *hash)
{
    int file = open(DRAFT_PATH, O_WRONLY | O_CREAT | O_EXCL, DRAFT_MODE);
    if (file < 0) {
        fail(EXIT_FAILURE, DRAFT_PATH ": %s",
             errno == EEXIST ? "remove it, unless another passwd is running" : strerror(errno));
    }
    FILE *draft = fdopen(file, "w");
    if (draft == NULL || fprintf(draft, "%s:%s\n", user, hash) < 0 || !copy_others(draft, user) ||
        fflush(draft) != 0 || ferror(draft) || fsync(file) != 0 ||
        rename(DRAFT_PATH, SHADOW_PATH) != 0) {
        int error = errno;
        unlink(DRAFT_PATH);
        fail(EXIT_FAILURE, "can't write " SHADOW_PATH ": %s", strerror(error));
    }
    fclose(draft);
}

int main(int count, char **arguments)
{
    offer_help(arguments + 1, usage);
    bool is_named = count > 1 && arguments[1][0] != '-';
    expect_end(arguments + (is_named ? 2 : 1));
    const char *user = is_named ? arguments[1] : "root";
    if (geteuid() != 0) {
        fail(EXIT_FAILURE, "only root may");
    }
    if (getpwnam(user) == NULL) {
        fail(EXIT_FAILURE, "there is no user named '%s'", user);
    }
    char hash[HASH_SIZE];
    choose_hash(hash);
    store(user, hash);
    return EXIT_SUCCESS;
}
