/* A root directory for each process. */
#include "files.h"

#include <sys/mount.h>

static const char *working_directory(void)
{
    static char path[PATH_MAX];
    return getcwd(path, sizeof path);
}

static void enter(const char *folder)
{
    CHECK_EQUAL(chroot(folder) || chdir("/"), 0);
}

TEST(no_path_leads_out_of_the_root)
{
    make_folder("cell");
    make_folder("cell/inner");
    make_file("cell/file", "inside");
    make_file("file", "outside");
    CHECK_EQUAL(symlink("/file", "cell/inner/absolute") | symlink("../../file", "cell/inner/up"),
                0);
    IN_CHILD {
        enter("cell");
        CHECK_STRING(working_directory(), "/");
        CHECK_EQUAL(chdir("inner"), 0);
        IN_CHILD {
            CHECK_STRING(working_directory(), "/inner");
            CHECK_STRING(contents("/file"), "inside");
            CHECK_STRING(contents("/../file"), "inside");
            CHECK_STRING(contents("absolute"), "inside");
            CHECK_STRING(contents("up"), "inside");
            CHECK_FAILS(access("/dev/null", F_OK), ENOENT);
        }
    }
    CHECK_EQUAL(access("/dev/null", F_OK), 0);
}

TEST(only_root_changes_the_root_and_only_to_a_folder)
{
    make_file("plain", "");
    CHECK_FAILS(chroot("plain"), ENOTDIR);
    CHECK_FAILS(chroot("missing"), ENOENT);
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(chroot("/tmp"), EPERM);
    }
}

TEST(the_working_directory_may_stay_outside)
{
    make_folder("elsewhere");
    make_file("near", "text");
    IN_CHILD {
        CHECK_EQUAL(chroot("elsewhere"), 0);
        CHECK_STRING(contents("near"), "text");
        CHECK(working_directory() == NULL && errno == ENOENT);
    }
}

TEST(a_removed_root_still_has_no_parent)
{
    make_folder("removed");
    make_file("beside", "");
    IN_CHILD {
        int parent = must_open(".", O_RDONLY);
        enter("removed");
        CHECK_EQUAL(unlinkat(parent, "removed", AT_REMOVEDIR), 0);
        CHECK_FAILS(access("../beside", F_OK), ENOENT);
    }
}

TEST(programs_and_interpreters_come_from_the_root)
{
    CHECK_EQUAL(system("mkdir jail; cp /bin/sh jail/sh; echo '#!/sh\necho /* >/seen' >jail/script;"
                       "chmod +x jail/script"),
                0);
    IN_CHILD {
        enter("jail");
        CHECK_FAILS(execl("/bin/sh", "sh", NULL), ENOENT);
        CHECK_EQUAL(execl("/script", "script", NULL), 0);
    }
    CHECK_STRING(contents("jail/seen"), "/script /sh\n");
}

TEST(a_root_keeps_its_mount_busy_and_hides_what_it_covers)
{
    make_folder("mounted");
    make_file("neighbour", "");
    CHECK_EQUAL(mount("none", "mounted", "tmpfs", 0, NULL), 0);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        CHECK_EQUAL(chroot("mounted"), 0);
        CHECK_FAILS(access("/../neighbour", F_OK), ENOENT);
        CHECK_EQUAL(raise(SIGSTOP), 0);
    }
    int status = 0;
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    CHECK_FAILS(umount("mounted"), EBUSY);
    CHECK_EQUAL(kill(child, SIGCONT), 0);
    finish(child);
    CHECK_EQUAL(umount("mounted"), 0);
}
