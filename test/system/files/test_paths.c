/* Paths, links and directories. */
#include "files.h"

#include <dirent.h>

static const char *working_directory(void)
{
    static char path[PATH_MAX];
    return getcwd(path, sizeof path);
}

TEST(dots_and_slashes)
{
    make_folder("a");
    make_folder("a/b/");
    make_file("a/file", "text");
    make_file("a/...", "dots");
    CHECK_STRING(contents(".//a/./b/../b///../file"), "text");
    CHECK_STRING(contents("a/..."), "dots");
    CHECK_EQUAL(status_of("/../..").st_ino, status_of("/").st_ino);
    CHECK_EQUAL(status_of("/dev/..").st_ino, status_of("//").st_ino);
    CHECK_FAILS(access("a/file/.", F_OK), ENOTDIR);
    CHECK_FAILS(access("a/file/..", F_OK), ENOTDIR);
    CHECK_FAILS(access("a/absent/..", F_OK), ENOENT);
    CHECK_FAILS(access("", F_OK), ENOENT);
}

TEST(names_and_paths_have_limits)
{
    static char path[PATH_MAX + 1];
    memset(path, 'n', NAME_MAX);
    make_file(path, "long");
    CHECK_STRING(contents(path), "long");
    CHECK_EQUAL(unlink(path), 0);
    CHECK_FAILS(access(path, F_OK), ENOENT);
    path[NAME_MAX] = 'n';
    CHECK_FAILS(access(path, F_OK), ENAMETOOLONG);
    memset(path, '/', PATH_MAX - 1);
    CHECK_EQUAL(access(path, F_OK), 0);
    path[PATH_MAX - 1] = '/';
    CHECK_FAILS(access(path, F_OK), ENAMETOOLONG);
}

TEST(symbolic_links_are_followed_from_where_they_are)
{
    make_folder("a");
    make_folder("a/b");
    make_file("a/file", "text");
    CHECK_EQUAL(symlink("a/b", "short"), 0);
    CHECK_EQUAL(symlink("../file", "a/b/up"), 0);
    CHECK_EQUAL(symlink("/", "root"), 0);
    CHECK_STRING(contents("short/up"), "text");
    CHECK_STRING(contents("short/../file"), "text");
    CHECK(S_ISCHR(status_of("root/dev/null").st_mode));
    CHECK_EQUAL(status_of("root/").st_ino, status_of("/").st_ino);
    CHECK(S_ISLNK(status_of("short").st_mode));
    CHECK(S_ISDIR(status_of("short/").st_mode));
    CHECK_FAILS(access("short/up/", F_OK), ENOTDIR);
    CHECK_FAILS(open("short/up", O_RDONLY | O_NOFOLLOW), ELOOP);
    CHECK_FAILS(rmdir("short"), ENOTDIR);
    CHECK_FAILS(unlink("short/"), ENOTDIR);
    char target[8] = "";
    CHECK_EQUAL(readlink("short/up", target, 4), 4);
    CHECK_STRING(target, "../f");
    CHECK_FAILS(readlink("a", target, 4), EINVAL);
    CHECK_FAILS(symlink("", "empty"), ENOENT);
}

TEST(a_dangling_link_is_created_through_unless_exclusive)
{
    CHECK_EQUAL(symlink("target", "link"), 0);
    CHECK_FAILS(access("link", F_OK), ENOENT);
    CHECK_FAILS(open("link", O_WRONLY | O_CREAT | O_EXCL, 0644), EEXIST);
    CHECK_FAILS(open("link", O_WRONLY | O_CREAT | O_NOFOLLOW, 0644), ELOOP);
    CHECK_FAILS(mkdir("link", 0755), EEXIST);
    make_file("link", "text");
    CHECK_STRING(contents("target"), "text");
}

TEST(forty_links_are_followed_and_no_more)
{
    make_file("0", "end");
    for (int i = 1; i <= 41; i++) {
        char name[8];
        char target[8];
        snprintf(name, sizeof name, "%d", i);
        snprintf(target, sizeof target, "%d", i - 1);
        CHECK_EQUAL(symlink(target, name), 0);
    }
    CHECK_STRING(contents("40"), "end");
    CHECK_FAILS(access("41", F_OK), ELOOP);
    CHECK_EQUAL(symlink("loop/x", "loop"), 0);
    CHECK_FAILS(access("loop", F_OK), ELOOP);
}

TEST(hard_links_share_a_file)
{
    make_file("first", "text");
    make_folder("folder");
    CHECK_EQUAL(link("first", "second"), 0);
    CHECK_EQUAL(status_of("first").st_nlink, 2);
    CHECK_FAILS(link("first", "second"), EEXIST);
    CHECK_FAILS(link("folder", "third"), EPERM);
    CHECK_FAILS(link("first", "third/"), ENOENT);
    CHECK_FAILS(link("/dev/null", "third"), EXDEV);
    CHECK_EQUAL(rename("first", "second"), 0);
    CHECK_EQUAL(unlink("first"), 0);
    CHECK_EQUAL(status_of("second").st_nlink, 1);
    CHECK_EQUAL(symlink("second", "link"), 0);
    CHECK_EQUAL(link("link", "same"), 0);
    CHECK_EQUAL(linkat(AT_FDCWD, "link", AT_FDCWD, "followed", AT_SYMLINK_FOLLOW), 0);
    CHECK(S_ISLNK(status_of("same").st_mode));
    CHECK(S_ISREG(status_of("followed").st_mode));
}

TEST(removal_has_its_errors)
{
    make_folder("folder");
    make_file("folder/file", "");
    CHECK_FAILS(unlink("folder"), EISDIR);
    CHECK_FAILS(unlink("folder/file/"), ENOTDIR);
    CHECK_FAILS(unlink("absent"), ENOENT);
    CHECK_FAILS(rmdir("folder"), ENOTEMPTY);
    CHECK_FAILS(rmdir("folder/file"), ENOTDIR);
    CHECK_FAILS(rmdir("folder/."), EINVAL);
    CHECK_FAILS(rmdir("folder/.."), ENOTEMPTY);
    CHECK_FAILS(mkdir("folder/.", 0755), EEXIST);
    CHECK_FAILS(mkdir("/", 0755), EEXIST);
    CHECK_EQUAL(unlink("folder/file"), 0);
    CHECK_EQUAL(rmdir("folder/"), 0);
    CHECK_FAILS(access("folder", F_OK), ENOENT);
}

TEST(rename_has_its_errors)
{
    make_folder("full");
    make_folder("full/inner");
    make_folder("empty");
    make_file("file", "text");
    CHECK_FAILS(rename("absent", "new"), ENOENT);
    CHECK_FAILS(rename("file", "empty"), EISDIR);
    CHECK_FAILS(rename("file", "new/"), ENOTDIR);
    CHECK_FAILS(rename("empty", "file"), ENOTDIR);
    CHECK_FAILS(rename("empty", "full"), ENOTEMPTY);
    CHECK_FAILS(rename("full", "full/inner/new"), EINVAL);
    CHECK_FAILS(rename("full/.", "new"), EBUSY);
    CHECK_EQUAL(rename("full", "empty"), 0);
    CHECK(S_ISDIR(status_of("empty/inner").st_mode));
    CHECK_FAILS(access("full", F_OK), ENOENT);
    CHECK_STRING(contents("file"), "text");
}

TEST(a_moved_or_remade_directory_has_the_right_parent)
{
    make_folder("a");
    make_folder("b");
    make_folder("a/child");
    CHECK_EQUAL(status_of("a/child/..").st_ino, status_of("a").st_ino);
    CHECK_EQUAL(rename("a/child", "b/child"), 0);
    CHECK_EQUAL(status_of("b/child/..").st_ino, status_of("b").st_ino);
    CHECK_EQUAL(status_of("a").st_nlink, 2);
    CHECK_EQUAL(status_of("b").st_nlink, 3);
    CHECK_EQUAL(rmdir("b/child"), 0);
    make_folder("a/again");
    CHECK_EQUAL(status_of("a/again/..").st_ino, status_of("a").st_ino);
}

TEST(the_working_directory_follows_renames)
{
    char *top = getcwd(NULL, 0);
    char expected[PATH_MAX];
    make_folder("a");
    make_folder("a/b");
    int outer = must_open(".", O_RDONLY);
    CHECK_EQUAL(chdir("a/b"), 0);
    CHECK_EQUAL(renameat(outer, "a", outer, "renamed"), 0);
    snprintf(expected, sizeof expected, "%s/renamed/b", top);
    CHECK_STRING(working_directory(), expected);
    CHECK(getcwd(expected, strlen(expected)) == NULL && errno == ERANGE);
    CHECK_EQUAL(rmdir("../b"), 0);
    CHECK(working_directory() == NULL && errno == ENOENT);
    CHECK_FAILS(open("file", O_WRONLY | O_CREAT, 0644), ENOENT);
    CHECK_EQUAL(fchdir(outer), 0);
    CHECK_STRING(working_directory(), top);
    CHECK_EQUAL(chdir("/dev"), 0);
    CHECK_STRING(working_directory(), "/dev");
    CHECK_FAILS(chdir("null"), ENOTDIR);
    CHECK_EQUAL(chdir(".."), 0);
    CHECK_STRING(working_directory(), "/");
    free(top);
}

TEST(the_at_calls_start_from_their_descriptor)
{
    make_folder("folder");
    int folder = must_open("folder", O_RDONLY | O_DIRECTORY);
    int file = openat(folder, "file", O_WRONLY | O_CREAT, 0644);
    CHECK_EQUAL(mkdirat(folder, "inner", 0755), 0);
    CHECK_EQUAL(symlinkat("file", folder, "link"), 0);
    CHECK_EQUAL(fchmodat(folder, "link", 0600, 0), 0);
    CHECK_EQUAL(mode_of("folder/file"), 0600);
    struct stat status;
    CHECK_EQUAL(fstatat(folder, "link", &status, AT_SYMLINK_NOFOLLOW), 0);
    CHECK_EQUAL(status.st_size, strlen("file"));
    CHECK_EQUAL(unlinkat(folder, "inner", AT_REMOVEDIR), 0);
    CHECK_FAILS(unlinkat(folder, "file", AT_SYMLINK_NOFOLLOW), EINVAL);
    CHECK_FAILS(openat(file, "x", O_RDONLY), ENOTDIR);
    CHECK_FAILS(openat(99, "x", O_RDONLY), EBADF);
    CHECK(openat(99, "/dev/null", O_RDONLY) >= 0);
}

TEST(a_large_directory_lists_each_name_once_while_it_is_emptied)
{
    enum {
        NAMES = 600
    };
    char name[NAME_MAX];
    make_file("model", "");
    make_folder("folder");
    for (int i = 0; i < NAMES; i++) {
        snprintf(name, sizeof name, "folder/%0*d", 1 + (i % 80), i);
        CHECK_EQUAL(link("model", name), 0);
    }
    DIR *listing = opendir("folder");
    int count = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (entry->d_name[0] != '.') {
            CHECK_EQUAL(entry->d_type, DT_REG);
            CHECK_EQUAL(unlinkat(dirfd(listing), entry->d_name, 0), 0);
            count++;
        }
    }
    CHECK_EQUAL(count, NAMES);
    CHECK_EQUAL(rmdir("folder"), 0);
    rewinddir(listing);
    CHECK(readdir(listing) == NULL);
    CHECK_EQUAL(closedir(listing), 0);
}

TEST(a_listing_can_be_resumed)
{
    make_file("file", "");
    DIR *listing = fdopendir(must_open(".", O_RDONLY));
    CHECK(readdir(listing) != NULL);
    long place = telldir(listing);
    struct dirent second = {0};
    strcpy(second.d_name, readdir(listing)->d_name);
    CHECK(readdir(listing) != NULL && readdir(listing) == NULL);
    seekdir(listing, place);
    CHECK_STRING(readdir(listing)->d_name, second.d_name);
    CHECK(opendir("file") == NULL && errno == ENOTDIR);
    closedir(listing);
}

TEST(a_rewritten_program_runs_as_it_is_now)
{
    CHECK_EQUAL(system("cp /bin/sh sh && ./sh -c : && "
                       "echo 'exit 7' >sh && { ./sh -c :; test $? = 7; }"),
                0);
}
