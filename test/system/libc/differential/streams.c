/* A run of reads, writes and seeks on a file. As C asks, a seek comes between a read and a write.
 */
#include "cases.h"

#include <unistd.h>

#define PATH        "stream"
#define STEPS       12
#define BUFFER_SIZE 16

static void write_some(FILE *stream)
{
    char text[TEXT_SIZE] = "";
    append_letters(text, "abcdefg\n", below(40));
    switch (below(4)) {
    case 0:
        printf(" putc %d", putc('!', stream));
        break;
    case 1:
        printf(" puts %d", fputs(text, stream) >= 0);
        break;
    case 2:
        printf(" printf %d", fprintf(stream, "<%s>", text));
        break;
    default:
        printf(" write %zu", fwrite(text, below(3), strlen(text) / 2, stream));
    }
}

static void read_some(FILE *stream)
{
    char text[TEXT_SIZE] = "";
    size_t size = below(30) + 1;
    switch (below(5)) {
    case 0: {
        int byte = getc(stream);
        printf(" getc %d", byte);
        printf(" %d", ungetc(one_in(2) ? byte : EOF, stream));
        break;
    }
    case 1:
        fputs(" gets", stdout);
        show_text(fgets(text, (int)size, stream) != NULL ? text : "(none)");
        break;
    case 2: {
        char *line = NULL;
        ssize_t length = getdelim(&line, &(size_t){0}, letter_of("a\n"), stream);
        printf(" getdelim %zd", length);
        show_bytes(line, length > 0 ? (size_t)length : 0);
        free(line);
        break;
    }
    case 3:
        printf(" scanf %d", fscanf(stream, "%9[a-e]", text));
        show_text(text);
        break;
    default:
        fputs(" read", stdout);
        show_bytes(text, fread(text, 1, size, stream));
    }
}

static void seek(FILE *stream)
{
    int whence = (int[]){SEEK_SET, SEEK_CUR, SEEK_END}[below(3)];
    printf(" seek %d", fseek(stream, between(whence == SEEK_SET ? 0 : -10, 20), whence));
}

void stream_case(void)
{
    char text[TEXT_SIZE] = "";
    append_letters(text, "abcdefg\n", below(80));
    FILE *stream = fopen(PATH, "w");
    fputs(text, stream);
    const char *mode = ONE_OF("r", "w", "a", "r+", "w+", "a+");
    stream = freopen(PATH, mode, stream);
    char buffer[BUFFER_SIZE];
    size_t buffering = below(4);
    if (buffering < 3) {
        setvbuf(stream, buffer, (int[]){_IOFBF, _IOLBF, _IONBF}[buffering], sizeof buffer);
    }
    printf("%s %zu", mode, buffering);
    show_text(text);
    fputs(" =>", stdout);
    bool is_reading = mode[0] == 'r';
    for (int step = 0; step < STEPS; step++) {
        if (one_in(4)) {
            seek(stream);
            fseek(stream, 0, SEEK_CUR);
            is_reading = mode[1] == '+' ? one_in(2) : is_reading;
        } else if (is_reading) {
            read_some(stream);
        } else {
            write_some(stream);
        }
        /* Where a stream that appends is, after a write, is each library's own affair. */
        if (mode[0] == 'a' && !is_reading) {
            fseek(stream, 0, SEEK_END);
        }
        printf(" @%ld %d%d", ftell(stream), feof(stream) != 0, ferror(stream) != 0);
    }
    printf(" %d", fclose(stream));
    stream = fopen(PATH, "r");
    show_bytes(text, fread(text, 1, sizeof text, stream));
    fclose(stream);
    unlink(PATH);
}
