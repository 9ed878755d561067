/* Run by test_acls_and_flags.py, on Riffle and on Linux, among the files that it lays out. */
#include "test/system/files/files.h"

#include <sys/mman.h>

enum {
    CAROL = 1003,
    DAVE = 1004,
};

static const char *rights(const char *path)
{
    static char text[4];
    text[0] = access(path, R_OK) == 0 ? 'r' : '-';
    text[1] = access(path, W_OK) == 0 ? 'w' : '-';
    text[2] = access(path, X_OK) == 0 ? 'x' : '-';
    return text;
}

static void check_rights(uid_t user, const char *path, const char *expected)
{
    IN_CHILD {
        become(user);
        check_string(path, rights(path), expected);
    }
}

/* The ACL of each is SAMPLE. */
static void check_sample(const char *path)
{
    check_rights(ALICE, path, "---");
    check_rights(BOB, path, "rw-");
    check_rights(CAROL, path, "rw-");
    check_rights(DAVE, path, "r--");
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open(path, O_RDONLY), EACCES);
    }
    IN_CHILD {
        become(BOB);
        must_open(path, O_RDWR);
    }
    IN_CHILD {
        become(CAROL);
        CHECK_FAILS(open(path, O_RDWR), EACCES); /* each right comes from another group */
    }
    IN_CHILD {
        CHECK(setgroups(0, NULL) == 0 && setgid(DAVE) == 0 && setuid(DAVE) == 0);
        CHECK_STRING(rights(path), "r-x");
    }
}

TEST(an_acl_grants_and_refuses)
{
    check_sample("in_inode");
    check_sample("in_block");
    check_rights(DAVE, "labelled", "r--");
}

TEST(an_acl_governs_search_and_exec)
{
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open("closed/file", O_RDONLY), EACCES);
        CHECK_FAILS(chdir("closed"), EACCES);
        CHECK_FAILS(execl("./script", "script", NULL), EACCES);
    }
    IN_CHILD {
        become(BOB);
        make_file("closed/bobs", "");
        CHECK_EQUAL(unlink("closed/file"), 0);
        CHECK_EQUAL(execl("./script", "script", NULL), 0);
    }
}

static void check_chmod(const char *path)
{
    CHECK_EQUAL(chmod(path, 0650), 0);
    check_rights(BOB, path, "r-x");
    check_rights(ALICE, path, "---");
    IN_CHILD {
        CHECK(setgroups(0, NULL) == 0 && setgid(DAVE) == 0 && setuid(DAVE) == 0);
        CHECK_STRING(rights(path), "---");
    }
}

TEST(chmod_sets_the_mask)
{
    check_chmod("changed_in_inode");
    check_chmod("changed_in_block");
    check_chmod("twin");
    check_sample("other_twin");
}

static void make_heirs(const char *folder)
{
    CHECK_EQUAL(chdir(folder), 0);
    umask(077);
    CHECK(open("heir", O_CREAT, 0666) >= 0 && mkfifo("fifo", 0640) == 0);
    CHECK(mkdir("folder", 0777) == 0 && open("folder/heir", O_CREAT, 0666) >= 0);
    CHECK(symlink("heir", "link") == 0 && mkdir("gone", 0777) == 0 && rmdir("gone") == 0);
    CHECK_EQUAL(chdir(".."), 0);
}

TEST(new_files_inherit)
{
    make_heirs("small_default");
    make_heirs("large_default");
    make_heirs("plain_default");
}

static void check_heirs(const char *folder)
{
    CHECK_EQUAL(chdir(folder), 0);
    CHECK(mode_of("heir") == 0664 && mode_of("folder/heir") == 0664);
    CHECK(mode_of("fifo") == 0640 && mode_of("folder") == 0775 && mode_of("link") == 0777);
    check_rights(ALICE, "heir", "---");
    check_rights(BOB, "heir", "rw-");
    check_rights(BOB, "fifo", "r--");
    check_rights(BOB, "folder", "rwx");
    check_rights(BOB, "folder/heir", "rw-");
    CHECK_EQUAL(chdir(".."), 0);
}

TEST(what_was_inherited_holds)
{
    check_heirs("small_default");
    check_heirs("large_default");
    CHECK(mode_of("plain_default/folder/heir") == 0640 && mode_of("plain_default/folder") == 0750);
}

static void check_sealed(const char *path)
{
    CHECK_FAILS(chmod(path, 0600), EPERM);
    CHECK_FAILS(chown(path, ALICE, STAFF), EPERM);
    CHECK_FAILS(utimes(path, (struct timeval[2]){{1, 0}, {1, 0}}), EPERM);
    CHECK_FAILS(rename(path, "elsewhere"), EPERM);
    CHECK_FAILS(link(path, "elsewhere"), EPERM);
    CHECK_FAILS(remove(path), EPERM);
}

static void check_sealed_file(const char *path)
{
    check_sealed(path);
    make_file("replacement", "");
    CHECK_FAILS(rename("replacement", path), EPERM);
    CHECK_FAILS(open(path, O_WRONLY), EPERM);
    CHECK_FAILS(open(path, O_RDONLY | O_TRUNC), EPERM);
    CHECK_FAILS(open(path, O_WRONLY | O_APPEND | O_TRUNC), EPERM);
    CHECK_FAILS(truncate(path, 0), EPERM);
    CHECK_STRING(contents(path), "text");
}

TEST(an_immutable_file_stays_as_it_is)
{
    check_sealed_file("immutable");
    CHECK_FAILS(open("immutable", O_WRONLY | O_APPEND), EPERM);
    CHECK_FAILS(access("immutable", W_OK), EPERM);
    CHECK_FAILS(utimes("immutable", NULL), EPERM);
    CHECK_FAILS(chown("immutable", -1, -1), EPERM);
}

TEST(an_append_only_file_only_grows)
{
    check_sealed_file("log");
    int log = must_open("log", O_RDWR | O_APPEND);
    CHECK_FAILS(ftruncate(log, 0), EPERM);
    CHECK_FAILS(fcntl(log, F_SETFL, 0), EPERM);
    CHECK_EQUAL(fcntl(log, F_SETFL, O_APPEND | O_NONBLOCK), 0);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, log, 0), EACCES);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_SHARED, log, 0), EACCES);
    char *kept = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, log, 0);
    CHECK(kept != MAP_FAILED);
    CHECK_FAILS(mmap(kept, 1, PROT_READ, MAP_SHARED | MAP_FIXED, log, 0), EACCES);
    CHECK_EQUAL(*kept, 't');
    CHECK(mmap(NULL, 1, PROT_READ, MAP_SHARED, must_open("log", O_RDONLY), 0) != MAP_FAILED);
    CHECK(utimes("log", NULL) == 0 && chown("log", -1, -1) == 0);
    CHECK_EQUAL(pwrite(log, "+", 1, 0), 1);
    CHECK_STRING(contents("log"), "text+");
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(write(must_open("set_id_log", O_WRONLY | O_APPEND), "+", 1), EPERM);
    }
}

static void check_sealed_folder(const char *path)
{
    check_sealed(path);
    make_file("outsider", "");
    CHECK_EQUAL(chdir(path), 0);
    CHECK_FAILS(unlink("file"), EPERM);
    CHECK_FAILS(rename("file", "../moved"), EPERM);
    CHECK_FAILS(rename("../outsider", "file"), EPERM);
    make_file("file", "its files aren't sealed");
}

TEST(an_immutable_folder_keeps_its_names)
{
    check_sealed_folder("immutable_folder");
    CHECK_FAILS(creat("new", 0666), EPERM);
    CHECK_FAILS(mkdir("new", 0777), EPERM);
    CHECK_FAILS(symlink("file", "new"), EPERM);
    CHECK_FAILS(link("file", "new"), EPERM);
    CHECK_FAILS(rename("../outsider", "new"), EPERM);
}

TEST(an_append_only_folder_only_gains_names)
{
    check_sealed_folder("log_folder");
    make_file("new", "");
    CHECK(chmod("new", 0600) == 0 && rename("../outsider", "newer") == 0);
    CHECK_FAILS(unlink("new"), EPERM);
}

TEST(no_access_time_is_inherited_and_obeyed)
{
    make_file("unwatched/new", "text");
    CHECK_EQUAL(utimes("unwatched/new", (struct timeval[2]){{1, 0}, {1, 0}}), 0);
    CHECK_STRING(contents("unwatched/new"), "text");
    CHECK_EQUAL(status_of("unwatched/new").st_atime, 1);
}

/* Linux refuses too, with another error, and refuses root as well. */
TEST(a_damaged_acl_refuses)
{
    IN_CHILD {
        become(DAVE);
        CHECK_FAILS(open("damaged", O_RDONLY), EIO);
    }
    CHECK_FAILS(chmod("damaged", 0777), EIO);
    CHECK_FAILS(creat("damaged_default/new", 0666), EIO);
    CHECK_STRING(contents("damaged"), "text");
}
