/* usage: local_time SECONDS. Prints that moment in the local zone. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **arguments)
{
    time_t moment = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    char text[80];
    if (strftime(text, sizeof text, "%F %R %Z %z", localtime(&moment)) == 0) {
        return EXIT_FAILURE;
    }
    return puts(text) < 0;
}
