/* Streams on files and in memory. test_differential.py tries random reads, writes and seeks. */
#include "test/system/files/files.h"

#include <locale.h>
#include <wchar.h>

static FILE *opened(const char *path, const char *mode)
{
    FILE *stream = fopen(path, mode);
    CHECK(stream != NULL);
    return stream;
}

TEST(e_closes_the_descriptor_on_exec)
{
    CHECK_EQUAL(fcntl(fileno(opened("file", "wbe")), F_GETFD), FD_CLOEXEC);
    CHECK_EQUAL(fcntl(fileno(opened("file", "re+")), F_GETFD), FD_CLOEXEC);
    FILE *stream = opened("file", "r");
    CHECK_EQUAL(fcntl(fileno(stream), F_GETFD), 0);
    CHECK_EQUAL(fcntl(fileno(freopen("file", "ae", stream)), F_GETFD), FD_CLOEXEC);
    CHECK_EQUAL(fcntl(fileno(popen("true", "re")), F_GETFD), FD_CLOEXEC);
}

TEST(x_refuses_a_file_that_exists_and_a_bad_mode_is_refused)
{
    CHECK_EQUAL(fclose(opened("file", "wx")), 0);
    CHECK(fopen("file", "w+x") == NULL && errno == EEXIST);
    CHECK(fopen("file", "q") == NULL && errno == EINVAL);
    CHECK(fdopen(must_open("file", O_RDONLY), "w") == NULL && errno == EINVAL);
}

TEST(a_plus_reads_from_the_start_and_writes_at_the_end)
{
    make_file("file", "old");
    FILE *stream = opened("file", "a+");
    CHECK_EQUAL(getc(stream), 'o');
    CHECK_EQUAL(fseek(stream, 0, SEEK_SET), 0);
    CHECK(fputs("new", stream) >= 0 && fclose(stream) == 0);
    CHECK_STRING(contents("file"), "oldnew");
}

TEST(fgets_with_room_for_one_byte_reads_nothing)
{
    make_file("file", "text");
    FILE *stream = opened("file", "r");
    char line[] = "?";
    CHECK_STRING(fgets(line, 1, stream), "");
    CHECK_EQUAL(getc(stream), 't');
}

TEST(freopen_flushes_and_keeps_the_descriptor)
{
    int gap = must_open("/dev/null", O_RDONLY);
    FILE *stream = opened("first", "w");
    int descriptor = fileno(stream);
    CHECK_EQUAL(close(gap), 0);
    CHECK(fputs("pending", stream) >= 0);
    CHECK(freopen("second", "w", stream) == stream);
    CHECK_EQUAL(fileno(stream), descriptor);
    CHECK_EQUAL(fwide(stream, 0), 0);
    CHECK_STRING(contents("first"), "pending");
    CHECK(freopen("missing/file", "r", stream) == NULL && errno == ENOENT);
    CHECK_FAILS(fcntl(descriptor, F_GETFD), EBADF);
}

TEST(freopen_without_a_path_changes_the_mode)
{
    FILE *stream = opened("file", "w+");
    CHECK(fputs("ab", stream) >= 0);
    CHECK(freopen(NULL, "r", stream) == stream);
    CHECK_EQUAL(getc(stream), 'a');
    CHECK_EQUAL(putc('c', stream), EOF);
}

static FILE *written_last;

static void write_last(void)
{
    (void)fputs(", handler", written_last);
}

__attribute__((destructor)) static void write_after_last(void)
{
    if (written_last != NULL) {
        (void)fputs(", destructor", written_last);
    }
}

TEST(exit_flushes_after_its_handlers_and_the_destructors)
{
    pid_t child;
    IN_BACKGROUND (child) {
        CHECK_EQUAL(atexit(write_last), 0);
        written_last = opened("file", "w");
        CHECK(fputs("main", written_last) >= 0);
        exit(EXIT_SUCCESS);
    }
    CHECK_EQUAL(wait_status(child), 0);
    CHECK_STRING(contents("file"), "main, handler, destructor");
}

TEST(exit_gives_back_the_input_that_was_not_read)
{
    make_file("file", "one\ntwo\n");
    int descriptor = must_open("file", O_RDONLY);
    pid_t child;
    IN_BACKGROUND (child) {
        char line[8];
        CHECK_STRING(fgets(line, sizeof line, fdopen(descriptor, "r")), "one\n");
        exit(EXIT_SUCCESS);
    }
    CHECK_EQUAL(wait_status(child), 0);
    CHECK_EQUAL(lseek(descriptor, 0, SEEK_CUR), strlen("one\n"));
}

#ifdef __riffle__
TEST(exit_leaves_a_memory_stream_alone)
{
    pid_t child;
    IN_BACKGROUND (child) {
        char *memory = malloc(8);
        CHECK(fputs("late", fmemopen(memory, 8, "w")) >= 0);
        free(memory);
        exit(EXIT_SUCCESS);
    }
    CHECK_EQUAL(wait_status(child), 0);
}
#endif

TEST(fmemopen_ends_the_text_only_where_it_grows)
{
    char memory[] = "#########";
    FILE *stream = fmemopen(memory, sizeof memory, "w+");
    CHECK(fputs("hello", stream) >= 0);
    CHECK_EQUAL(fseek(stream, 0, SEEK_SET), 0);
    CHECK(fputs("j", stream) >= 0 && fflush(stream) == 0);
    CHECK_EQUAL(memcmp(memory, "jello\0###", sizeof memory), 0);
    CHECK(fseek(stream, 0, SEEK_END) == 0 && ftell(stream) == 5);
    CHECK_FAILS(fseek(stream, sizeof memory + 1, SEEK_SET), EINVAL);
    CHECK_FAILS(fileno(stream), EBADF);
    CHECK_EQUAL(fclose(stream), 0);
}

TEST(fmemopen_appends_at_the_null_until_it_is_full)
{
    char memory[6] = "ab";
    FILE *stream = fmemopen(memory, sizeof memory, "a");
    CHECK(fputs("c", stream) >= 0 && fflush(stream) == 0);
    CHECK_STRING(memory, "abc");
    CHECK(fputs("defgh", stream) >= 0);
    CHECK_FAILS(fflush(stream), ENOSPC);
    (void)fclose(stream);
}

TEST(open_memstream_grows_and_fills_a_gap_with_zeros)
{
    char *memory;
    size_t length;
    FILE *stream = open_memstream(&memory, &length);
    CHECK(fprintf(stream, "%5000d", 1) == 5000 && fflush(stream) == 0);
    CHECK(length == 5000 && strlen(memory) == 5000);
    CHECK(fseek(stream, 2, SEEK_CUR) == 0 && putc('x', stream) == 'x' && fclose(stream) == 0);
    CHECK_EQUAL(length, 5003);
    CHECK_EQUAL(memcmp(memory + 4999, "1\0\0x", 5), 0);
    free(memory);
}

TEST(open_wmemstream_counts_in_wide_characters)
{
    wchar_t *memory;
    size_t length;
    FILE *stream = open_wmemstream(&memory, &length);
    CHECK_EQUAL(fwprintf(stream, L"%03d %ls", 7, L"\u20ac"), 5);
    CHECK_EQUAL(ftell(stream), 5);
    CHECK_EQUAL(fclose(stream), 0);
    CHECK(length == 5 && wcscmp(memory, L"007 \u20ac") == 0);
    free(memory);
}

TEST(a_wide_stream_holds_utf8)
{
    CHECK(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
    FILE *stream = opened("file", "w");
    CHECK(fputws(L"\u00e9 12", stream) >= 0 && fwide(stream, 0) > 0 && fclose(stream) == 0);
    CHECK_STRING(contents("file"), "\xc3\xa9 12");
    stream = opened("file", "r");
    CHECK_EQUAL(ungetwc(getwc(stream), stream), 0xe9);
    wchar_t letter = 0;
    int number = 0;
    CHECK_EQUAL(fwscanf(stream, L"%lc%d", &letter, &number), 2);
    CHECK(letter == 0xe9 && number == 12);
    make_file("file", "\xff");
    CHECK(getwc(opened("file", "r")) == WEOF && errno == EILSEQ);
}
