/* Who may do what. */
#include "files.h"

static void own(const char *path, uid_t user, gid_t group, mode_t mode)
{
    CHECK_EQUAL(chown(path, user, group), 0);
    CHECK_EQUAL(chmod(path, mode), 0);
}

static void make_owned(const char *path, uid_t user, gid_t group, mode_t mode)
{
    make_file(path, "text");
    own(path, user, group, mode);
}

TEST(only_the_callers_class_of_bits_applies)
{
    make_owned("owned", ALICE, STAFF, 0077);
    make_owned("staff", 0, STAFF, 0047);
    make_owned("other", 0, OTHER_GROUP, 0772);
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open("owned", O_RDONLY), EACCES);
        CHECK_STRING(contents("staff"), "text");
        CHECK_FAILS(open("staff", O_WRONLY), EACCES);
        CHECK_FAILS(open("staff", O_RDONLY | O_TRUNC), EACCES);
        CHECK_FAILS(truncate("staff", 0), EACCES);
        CHECK_FAILS(open("other", O_RDWR), EACCES);
        CHECK_FAILS(execl("./other", "other", NULL), EACCES);
        must_open("other", O_WRONLY);
    }
    CHECK_STRING(contents("staff"), "text");
}

TEST(root_needs_no_bits_but_to_execute)
{
    make_owned("file", ALICE, ALICE, 0);
    CHECK_EQUAL(access("file", R_OK | W_OK), 0);
    CHECK_FAILS(access("file", X_OK), EACCES);
    CHECK_FAILS(execl("./file", "file", NULL), EACCES);
    CHECK_FAILS(execl(".", "folder", NULL), EACCES);
    CHECK_FAILS(access("file", 8), EINVAL);
    CHECK_EQUAL(chmod("file", 0001), 0);
    CHECK_EQUAL(access("file", X_OK), 0);
}

TEST(access_asks_for_the_real_user)
{
    make_owned("file", 0, 0, 0600);
    CHECK_EQUAL(setreuid(ALICE, 0), 0);
    CHECK_FAILS(access("file", R_OK), EACCES);
    CHECK_EQUAL(faccessat(AT_FDCWD, "file", R_OK, AT_EACCESS), 0);
    CHECK_STRING(contents("file"), "text");
}

TEST(directories_guard_their_names_even_once_cached)
{
    make_folder("folder");
    make_file("folder/file", "text");
    make_file("loose", "");
    CHECK_EQUAL(symlink("folder/file", "link"), 0);
    IN_CHILD {
        become(ALICE);
        CHECK_STRING(contents("folder/file"), "text");
        CHECK_FAILS(creat("folder/new", 0644), EACCES);
        CHECK_FAILS(mkdir("folder/new", 0755), EACCES);
        CHECK_FAILS(mkdir("folder/file", 0755), EEXIST);
        CHECK_FAILS(symlink("x", "folder/new"), EACCES);
        CHECK_FAILS(unlink("folder/file"), EACCES);
        CHECK_FAILS(rename("folder/file", "new"), EACCES);
        CHECK_FAILS(rename("loose", "folder/new"), EACCES);
    }
    CHECK_EQUAL(chmod("folder", 0744), 0);
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(access("folder/file", F_OK), EACCES);
        CHECK_FAILS(access("folder/absent", F_OK), EACCES);
        CHECK_FAILS(access("link", F_OK), EACCES);
        CHECK_FAILS(chdir("folder"), EACCES);
        CHECK_FAILS(openat(must_open("folder", O_RDONLY), "file", O_RDONLY), EACCES);
    }
}

TEST(the_sticky_bit_protects_others_files)
{
    make_folder("shared");
    own("shared", 0, 0, 01777);
    make_owned("shared/bobs", BOB, BOB, 0666);
    IN_CHILD {
        become(ALICE);
        make_file("shared/alices", "");
        CHECK_FAILS(unlink("shared/bobs"), EPERM);
        CHECK_FAILS(rename("shared/bobs", "shared/new"), EPERM);
        CHECK_FAILS(rename("shared/alices", "shared/bobs"), EPERM);
        CHECK_EQUAL(unlink("shared/alices"), 0);
    }
    own("shared", ALICE, 0, 01777);
    IN_CHILD {
        become(ALICE);
        CHECK_EQUAL(unlink("shared/bobs"), 0);
    }
}

TEST(moving_a_directory_needs_the_right_to_write_it)
{
    make_folder("roots");
    make_folder("alices");
    own("alices", ALICE, ALICE, 0755);
    become(ALICE);
    CHECK_FAILS(rename("roots", "alices/roots"), EACCES);
    CHECK_EQUAL(rename("roots", "renamed"), 0);
}

TEST(new_files_get_the_umask_and_an_owner)
{
    make_folder("team");
    own("team", 0, OTHER_GROUP, 02777);
    become(ALICE);
    umask(027);
    CHECK_EQUAL(umask(027), 027);
    put(creat("readonly", 0466), "written");
    CHECK_EQUAL(mode_of("readonly"), 0440);
    CHECK_EQUAL(status_of("readonly").st_uid, ALICE);
    CHECK_EQUAL(status_of("readonly").st_gid, ALICE);
    CHECK_EQUAL(mkdir("team/folder", 0777), 0);
    CHECK_EQUAL(mode_of("team/folder"), 02750);
    CHECK(creat("team/program", 02755) >= 0);
    CHECK_EQUAL(status_of("team/program").st_gid, OTHER_GROUP);
    CHECK_EQUAL(mode_of("team/program"), 0750);
}

TEST(only_the_owner_changes_a_file)
{
    make_owned("bobs", BOB, BOB, 0666);
    make_owned("private", BOB, BOB, 0644);
    make_owned("alices", ALICE, OTHER_GROUP, 0644);
    become(ALICE);
    CHECK_FAILS(chmod("bobs", 0777), EPERM);
    CHECK_FAILS(chown("bobs", ALICE, -1), EPERM);
    CHECK_FAILS(chown("bobs", -1, STAFF), EPERM);
    CHECK_EQUAL(chown("bobs", -1, -1), 0);
    CHECK_FAILS(utimes("bobs", (struct timeval[2]){{0}}), EPERM);
    CHECK_EQUAL(utimes("bobs", NULL), 0);
    CHECK_FAILS(utimes("private", NULL), EACCES);
    CHECK_EQUAL(chmod("alices", 02755), 0);
    CHECK_EQUAL(mode_of("alices"), 0755);
    CHECK_FAILS(chown("alices", BOB, -1), EPERM);
    CHECK_FAILS(chown("alices", -1, BOB), EPERM);
    CHECK_EQUAL(chown("alices", ALICE, STAFF), 0);
    CHECK_EQUAL(status_of("alices").st_gid, STAFF);
}

TEST(changing_a_file_drops_its_set_id_bits)
{
    make_owned("written", 0, 0, 06777);
    make_owned("cut", 0, 0, 06777);
    make_owned("given", 0, 0, 06777);
    CHECK_EQUAL(chown("given", ALICE, -1), 0);
    become(ALICE);
    put(must_open("written", O_WRONLY), "x");
    must_open("cut", O_WRONLY | O_TRUNC);
    CHECK_EQUAL(mode_of("written"), 0777);
    CHECK_EQUAL(mode_of("cut"), 0777);
    CHECK_EQUAL(mode_of("given"), 0777);
}

/* On Linux, with fs.protected_hardlinks. */
TEST(nobody_links_to_a_file_that_they_could_not_change)
{
    make_owned("program", 0, 0, 04777);
    make_owned("private", 0, 0, 0644);
    make_owned("shared", 0, 0, 0666);
    become(ALICE);
    CHECK_FAILS(link("program", "new"), EPERM);
    CHECK_FAILS(link("private", "new"), EPERM);
    CHECK_EQUAL(link("shared", "new"), 0);
}

TEST(a_strangers_link_in_a_shared_folder_is_not_followed)
{
    make_folder("shared");
    make_file("target", "kept");
    CHECK_EQUAL(chmod("shared", 01777) | symlink("../target", "shared/link"), 0);
    CHECK_STRING(contents("shared/link"), "kept");
    CHECK_EQUAL(lchown("shared/link", ALICE, ALICE), 0);
    CHECK_FAILS(open("shared/link", O_WRONLY | O_CREAT | O_TRUNC, 0644), EACCES);
    IN_CHILD {
        become(ALICE);
        CHECK_STRING(contents("shared/link"), "kept");
    }
    CHECK_EQUAL(chmod("shared", 0777), 0);
    CHECK_STRING(contents("shared/link"), "kept");
}
