/* The names of local sockets, in the file system and outside it. */
#include "local.h"

#include <dirent.h>
#include <limits.h>

static struct local_address name_from(int (*call)(int, struct sockaddr *, socklen_t *), int socket)
{
    struct local_address address = {.size = sizeof address.name};
    CHECK_EQUAL(call(socket, (struct sockaddr *)&address.name, &address.size), 0);
    CHECK_EQUAL(address.name.sun_family, AF_UNIX);
    return address;
}

static int own_name(int socket, struct sockaddr *address, socklen_t *size)
{
    return getsockname(socket, address, size);
}

static int peer_name(int socket, struct sockaddr *address, socklen_t *size)
{
    return getpeername(socket, address, size);
}

static void check_names_in(const char *parent)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/socketsXXXXXX", parent);
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    umask(027);
    int listener = listener_at(SOCK_STREAM, "door", BACKLOG);
    struct stat status;
    CHECK_EQUAL(stat("door", &status), 0);
    CHECK_EQUAL(status.st_mode, S_IFSOCK | 0750);
    DIR *listing = opendir(".");
    for (const struct dirent *entry; (entry = readdir(listing));) {
        CHECK_EQUAL(entry->d_type, entry->d_name[0] == '.' ? DT_DIR : DT_SOCK);
    }
    closedir(listing);
    CHECK_FAILS(open("door", O_RDWR), ENXIO);
    CHECK_FAILS(bind_name(local_socket(SOCK_DGRAM), "door"), EADDRINUSE);

    CHECK(rename("door", "moved") == 0 && link("moved", "hard") == 0 &&
          symlink("hard", "soft") == 0);
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "door"), ENOENT);
    CHECK_EQUAL(unlink("moved"), 0);
    int client = client_of(SOCK_STREAM, "soft");
    CHECK_STRING(name_from(peer_name, client).name.sun_path, "door");
    CHECK(unlink("soft") == 0 && unlink("hard") == 0);
    /* A new file doesn't lead to the old socket, whatever number it gets. */
    CHECK_EQUAL(mknod("hard", S_IFSOCK | 0700, 0), 0);
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "hard"), ECONNREFUSED);
    say(client, "still");
    hear(accept(listener, NULL, NULL), "still");

    close(listener_at(SOCK_STREAM, "door", 1));
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "door"), ECONNREFUSED);
    CHECK_FAILS(bind_name(local_socket(SOCK_STREAM), "door"), EADDRINUSE);
    CHECK(unlink("door") == 0 && unlink("hard") == 0 && rmdir(folder) == 0);
}

TEST(a_name_is_a_file_like_any_other)
{
    CHECK(mkdir("/var/tmp", 01777) == 0 || errno == EEXIST);
    check_names_in(getcwd(NULL, 0));
    check_names_in("/tmp");
    check_names_in("/var/tmp");
}

TEST(bad_names_are_refused)
{
    int socket = local_socket(SOCK_STREAM);
    struct sockaddr_storage long_name = {.ss_family = AF_UNIX};
    struct sockaddr_in foreign = loopback(1);
    CHECK_FAILS(bind(socket, (struct sockaddr *)&long_name, sizeof(struct sockaddr_un) + 1),
                EINVAL);
    CHECK_FAILS(bind(socket, (struct sockaddr *)&long_name, 1), EINVAL);
    CHECK_FAILS(bind(socket, (struct sockaddr *)&foreign, sizeof foreign), EINVAL);
    CHECK_FAILS(connect_name(socket, ""), EINVAL);
    CHECK_FAILS(bind_name(socket, "absent/door"), ENOENT);
    CHECK_FAILS(bind_name(socket, "."), EADDRINUSE);
    CHECK_FAILS(connect_name(socket, "."), ECONNREFUSED);
    named_socket(SOCK_DGRAM, "datagrams");
    CHECK_FAILS(connect_name(socket, "datagrams"), EPROTOTYPE);
    named_socket(SOCK_STREAM, "deaf");
    CHECK_FAILS(connect_name(socket, "deaf"), ECONNREFUSED);
    CHECK_EQUAL(bind_name(socket, "first"), 0);
    CHECK_FAILS(bind_name(socket, "second"), EINVAL);
    CHECK_FAILS(access("second", F_OK), ENOENT);
}

TEST(names_come_back_with_their_true_size)
{
    char longest[sizeof(struct sockaddr_un) - FAMILY_SIZE + 1] = "";
    memset(longest, 'n', sizeof longest - 1);
    int listener = listener_at(SOCK_STREAM, longest, 1);
    CHECK_EQUAL(access(longest, F_OK), 0);
    CHECK_EQUAL(name_from(own_name, listener).size, sizeof(struct sockaddr_un) + 1);
    int client = client_of(SOCK_STREAM, longest);
    CHECK_EQUAL(name_from(own_name, client).size, FAMILY_SIZE);
    struct local_address from = {.size = sizeof from.name};
    int server = accept(listener, (struct sockaddr *)&from.name, &from.size);
    CHECK_EQUAL(from.size, FAMILY_SIZE);

    from = (struct local_address){.size = FAMILY_SIZE + 3};
    CHECK_EQUAL(getsockname(server, (struct sockaddr *)&from.name, &from.size), 0);
    CHECK_STRING(from.name.sun_path, "nnn");
    struct local_address padded = address_of("short");
    padded.size = sizeof padded.name;
    CHECK_EQUAL(bind(client, AS_ARGUMENTS(padded)), 0);
    close(client);
    CHECK_EQUAL(name_from(peer_name, server).size, FAMILY_SIZE + sizeof "short");
}

TEST(connecting_needs_the_right_to_write)
{
    CHECK_EQUAL(chmod(".", 0755), 0);
    umask(0);
    listener_at(SOCK_STREAM, "open", BACKLOG);
    named_socket(SOCK_DGRAM, "log");
    int guarded = local_socket(SOCK_STREAM);
    CHECK(fchmod(guarded, 0644) == 0 && bind_name(guarded, "guarded") == 0);
    CHECK(listen(guarded, 1) == 0 && chmod("log", 0755) == 0);
    CHECK_EQUAL(setuid(ALICE), 0);
    client_of(SOCK_STREAM, "open");
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "guarded"), EACCES);
    CHECK_FAILS(send_to_name(local_socket(SOCK_DGRAM), "x", "log"), EACCES);
    CHECK_FAILS(bind_name(local_socket(SOCK_STREAM), "mine"), EACCES);
}

TEST(an_abstract_name_goes_with_its_socket)
{
    int listener = listener_at(SOCK_STREAM, "@riffle-test", 1);
    CHECK_FAILS(bind_name(local_socket(SOCK_STREAM), "@riffle-test"), EADDRINUSE);
    named_socket(SOCK_DGRAM, "@riffle-test");
    struct local_address longer = address_of("@riffle-test");
    longer.size++;
    CHECK_FAILS(connect(local_socket(SOCK_STREAM), AS_ARGUMENTS(longer)), ECONNREFUSED);
    int client = client_of(SOCK_STREAM, "@riffle-test");
    CHECK_EQUAL(name_from(peer_name, client).size, FAMILY_SIZE + strlen("@riffle-test"));
    close(accept(listener, NULL, NULL));
    client_of(SOCK_STREAM, "@riffle-test");
    close(listener);
    CHECK_FAILS(connect_name(local_socket(SOCK_STREAM), "@riffle-test"), ECONNREFUSED);
    named_socket(SOCK_STREAM, "@riffle-test");
}

TEST(a_socket_can_be_given_a_name_automatically)
{
    int server = named_socket(SOCK_DGRAM, "");
    struct local_address address = name_from(own_name, server);
    CHECK_EQUAL(address.size, FAMILY_SIZE + 6);
    CHECK(address.name.sun_path[0] == '\0' &&
          strspn(address.name.sun_path + 1, "0123456789abcdef") == 5);
    int client = local_socket(SOCK_DGRAM);
    set_option(client, SOL_SOCKET, SO_PASSCRED, 1);
    CHECK_EQUAL(sendto(client, "hello", 5, 0, AS_ARGUMENTS(address)), 5);
    hear_only(server, "hello");
    CHECK_EQUAL(name_from(own_name, client).size, FAMILY_SIZE + 6);
}
