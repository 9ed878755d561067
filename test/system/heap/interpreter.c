/*
 * The scenario of Listing 1 in "HA2lloc: Hardware-Assisted Secure Allocator", in C: two objects,
 * each a method table's address and a buffer, driven by one-letter commands. `interpreter TEXT
 * COMMANDS`: n makes an object, l loads the text into it, f calls its method, and d deletes it.
 * Capitals mean the second object.
 *
 * In the text, `@` stands for the address of a counterfeit table, as if it had leaked.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_SIZE 128

struct methods {
    const char *(*describe)(void);
};

struct object {
    const struct methods *methods;
    char buffer[BUFFER_SIZE];
};

static const char *genuine(void)
{
    return "genuine";
}

static const char *counterfeit(void)
{
    return "counterfeit";
}

static const struct methods genuine_methods = {.describe = genuine};
static const struct methods counterfeit_methods = {.describe = counterfeit};

static void load(char *buffer, const char *text)
{
    const void *leaked = &counterfeit_methods;
    for (; *text != '\0'; text++) {
        size_t size = *text == '@' ? sizeof leaked : 1;
        memcpy(buffer, *text == '@' ? (const void *)&leaked : text, size);
        buffer += size;
    }
}

int main(int count, char **arguments)
{
    struct object *objects[2] = {NULL, NULL};
    for (const char *command = count == 3 ? arguments[2] : ""; *command != '\0'; command++) {
        struct object **object = &objects[isupper((unsigned char)*command) != 0];
        /* NOLINTBEGIN(clang-analyzer-*): the commands decide whether it is an error. */
        switch (tolower((unsigned char)*command)) {
        case 'n':
            *object = malloc(sizeof **object);
            (*object)->methods = &genuine_methods;
            break;
        case 'l':
            load((*object)->buffer, arguments[1]);
            break;
        case 'f':
            puts((*object)->methods->describe());
            break;
        default:
            free(*object);
        }
        /* NOLINTEND(clang-analyzer-*) */
    }
    return 0;
}
