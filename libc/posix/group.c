/* Groups, from /etc/group. A result that isn't the caller's own lasts until the next such call. */
#include "accounts.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum field {
    FIELD_NAME,
    FIELD_PASSWORD,
    FIELD_GROUP,
    FIELD_MEMBERS,
    FIELD_COUNT,
};

#define MEMBER_SEPARATORS ", \t"
#define NEW_READER        {.file.path = _PATH_GROUP, .field_count = FIELD_COUNT, .id_count = 1}

static struct account_reader listing = NEW_READER;

/* Room for the list of members, with the null pointer that ends it. */
static size_t member_list_size(const char *members)
{
    size_t count = 2;
    for (; *members != '\0'; members++) {
        count += strchr(MEMBER_SEPARATORS, *members) != NULL;
    }
    return count * sizeof(char *);
}

static bool fill(struct group *group, const struct account_reader *reader,
                 struct account_space space)
{
    size_t list_size = member_list_size(reader->fields[FIELD_MEMBERS]);
    char **list = (char **)__account_reserve(&space, list_size, alignof(char *));
    group->gr_mem = list;
    group->gr_gid = reader->id;
    group->gr_name = __account_copy(&space, reader->fields[FIELD_NAME]);
    group->gr_passwd = __account_copy(&space, reader->fields[FIELD_PASSWORD]);
    char *members = __account_copy(&space, reader->fields[FIELD_MEMBERS]);
    if (list == NULL || members == NULL) {
        return false;
    }
    char *rest = NULL;
    *list = strtok_r(members, MEMBER_SEPARATORS, &rest);
    while (*list++ != NULL) {
        *list = strtok_r(NULL, MEMBER_SEPARATORS, &rest);
    }
    return true;
}

static struct group *fill_shared(const struct account_reader *reader)
{
    static struct group group;
    static char *memory;
    size_t size = member_list_size(reader->fields[FIELD_MEMBERS]) + reader->file.capacity;
    free(memory);
    memory = malloc(size);
    if (memory == NULL) {
        return NULL;
    }
    return fill(&group, reader, (struct account_space){memory, size}) ? &group : NULL;
}

static void finish(struct account_reader *reader)
{
    __edited_close(&reader->file);
    free(reader->file.line);
}

static struct group *find_shared(const char *name, gid_t id)
{
    struct account_reader reader = NEW_READER;
    int error = errno;
    struct group *group = NULL;
    if (__account_find(&reader, name, id)) {
        group = fill_shared(&reader);
        reader.file.error = group == NULL ? ENOMEM : 0;
    }
    finish(&reader);
    errno = reader.file.error == 0 ? error : reader.file.error;
    return group;
}

static int find_own(const char *name, gid_t id, struct group *group, struct account_space space,
                    struct group **result)
{
    struct account_reader reader = NEW_READER;
    *result = NULL;
    if (__account_find(&reader, name, id)) {
        *result = fill(group, &reader, space) ? group : NULL;
        reader.file.error = *result == NULL ? ERANGE : 0;
    }
    finish(&reader);
    return reader.file.error;
}

struct group *getgrnam(const char *name)
{
    return find_shared(name, 0);
}

struct group *getgrgid(gid_t id)
{
    return find_shared(NULL, id);
}

int getgrnam_r(const char *name, struct group *group, char *memory, size_t size,
               struct group **result)
{
    return find_own(name, 0, group, (struct account_space){memory, size}, result);
}

int getgrgid_r(gid_t id, struct group *group, char *memory, size_t size, struct group **result)
{
    return find_own(NULL, id, group, (struct account_space){memory, size}, result);
}

struct group *getgrent(void)
{
    return __account_next(&listing) ? fill_shared(&listing) : NULL;
}

void setgrent(void)
{
    __edited_close(&listing.file);
}

void endgrent(void)
{
    __edited_close(&listing.file);
}

static bool has_member(char *members, const char *user)
{
    while (members != NULL) {
        if (strcmp(strsep(&members, MEMBER_SEPARATORS), user) == 0) {
            return true;
        }
    }
    return false;
}

int getgrouplist(const char *user, gid_t first, gid_t *groups, int *count)
{
    struct account_reader reader = NEW_READER;
    int room = *count;
    if (room > 0) {
        groups[0] = first;
    }
    *count = 1;
    while (__account_next(&reader)) {
        if (reader.id != first && has_member(reader.fields[FIELD_MEMBERS], user)) {
            if (*count < room) {
                groups[*count] = reader.id;
            }
            ++*count;
        }
    }
    finish(&reader);
    return *count <= room ? *count : -1;
}

int initgroups(const char *user, gid_t first)
{
    gid_t groups[NGROUPS_MAX];
    int count = NGROUPS_MAX;
    if (getgrouplist(user, first, groups, &count) < 0) {
        errno = EINVAL;
        return -1;
    }
    return setgroups(count, groups);
}
