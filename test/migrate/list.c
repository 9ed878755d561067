/* Many objects: an intrusive list, whose links point into the middle of its nodes. */
#include "test/migrate/cases.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_NAME 40

struct link {
    struct link *next;
    struct link *previous;
};

struct node {
    size_t number;
    struct link link;
    char *name;
};

static struct link head = {.next = &head, .previous = &head};
static size_t count;

static struct node *node_of(struct link *link)
{
    return (void *)((char *)link - offsetof(struct node, link));
}

static void push(void)
{
    struct node *node = malloc(sizeof *node);

    node->number = count++;
    node->name = calloc(node->number % LONGEST_NAME + 1, 1);
    memset(node->name, 'n', node->number % LONGEST_NAME);
    node->link = (struct link){.next = &head, .previous = head.previous};
    head.previous->next = &node->link;
    head.previous = &node->link;
}

static void pop(void)
{
    struct node *node = node_of(head.previous);

    head.previous = node->link.previous;
    head.previous->next = &head;
    free(node->name);
    free(node);
    count--;
}

void list_resize(size_t length)
{
    while (count < length) {
        push();
    }
    while (count > length) {
        pop();
    }
}

const void *list_node(size_t number)
{
    struct link *link = head.next;

    while (node_of(link)->number != number) {
        link = link->next;
    }
    return node_of(link);
}

const char *list_check(void)
{
    size_t seen = 0;

    for (struct link *link = head.next; link != &head; link = link->next, seen++) {
        CHECK(link->next->previous == link && node_of(link)->number == seen);
        CHECK(strlen(node_of(link)->name) == seen % LONGEST_NAME);
    }
    CHECK(seen == count);
    return NULL;
}
