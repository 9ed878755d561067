/* Changes files of the release while they are in use. It needs a disk on which they are unchanged.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/check.h"

#define PATH "/etc/services"

TEST(locks_and_mappings)
{
    int reader = open(PATH, O_RDONLY);
    const volatile char *mapped = mmap(NULL, 1, PROT_READ, MAP_SHARED, reader, 0);
    CHECK(mapped != MAP_FAILED && *mapped != '!');
    CHECK_EQUAL(flock(reader, LOCK_EX), 0);

    int writer = open(PATH, O_WRONLY | O_TRUNC);
    CHECK_FAILS(flock(writer, LOCK_EX | LOCK_NB), EWOULDBLOCK);
    CHECK_EQUAL(write(writer, "!", 1), 1);
    char text[2];
    CHECK_EQUAL(read(reader, text, sizeof text), 1);
    CHECK(text[0] == '!' && mapped[0] == '!' && mapped[1] == '\0');
}

TEST(attributes)
{
    int file = open("/bin/lua", O_RDONLY);
    struct stat status;
    CHECK_EQUAL(futimens(file, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 2}}), 0);
    CHECK_EQUAL(fchmod(file, S_IRWXU), 0);
    CHECK_EQUAL(fstat(file, &status), 0);
    CHECK(status.st_mtime == 2 && status.st_mode == (S_IFREG | S_IRWXU));
}
