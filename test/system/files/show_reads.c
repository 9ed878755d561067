/* show_reads COUNT: says "ready", then shows in hexadecimal what each of COUNT reads returned. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    static char report[4096];
    char *end = report;
    fputs("ready", stdout);
    fflush(stdout);
    for (long left = count > 1 ? strtol(arguments[1], NULL, 10) : 1; left > 0; left--) {
        unsigned char bytes[100];
        ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
        for (ssize_t i = 0; i < size; i++) {
            end += sprintf(end, "%02x", bytes[i]);
        }
        *end++ = ';';
    }
    printf("<%s>", report);
    return 0;
}
