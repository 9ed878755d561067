/* heap_in_threads churn|use-after-free|overflow|double-free: each error is made in a later thread.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 4
#define ROUNDS  15000
#define PLACES  512
#define LARGEST 9000

static char *_Atomic places[PLACES];
static char *volatile object;
static const char *error;
static atomic_bool has_begun;

/* Each object is freed by whichever thread takes its place, and begins with its own size. */
static void *churn(void *first_seed)
{
    unsigned seed = (unsigned)(size_t)first_seed;

    for (int round = 0; round < ROUNDS || error != NULL; round++) {
        size_t size = sizeof size + (rand_r(&seed) % (round % 16 == 0 ? LARGEST : 100));
        char *fresh = malloc(size);
        memset(fresh, (int)size, size);
        memcpy(fresh, &size, sizeof size);
        char *old = atomic_exchange(&places[rand_r(&seed) % PLACES], fresh);
        if (old != NULL) {
            memcpy(&size, old, sizeof size);
            if (size > sizeof size && old[size - 1] != (char)size) {
                abort();
            }
            free(realloc(old, size + 1));
        }
        has_begun = true;
    }
    return NULL;
}

static void *go_wrong(void *)
{
    while (!has_begun) {
        sched_yield();
    }
    if (strcmp(error, "double-free") == 0) {
        free(object);
    } else {
        object[strcmp(error, "overflow") == 0 ? 24 : 0] = 1;
    }
    puts("not caught");
    exit(EXIT_SUCCESS);
}

int main(int, char **arguments)
{
    pthread_t threads[THREADS + 1];

    error = strcmp(arguments[1], "churn") != 0 ? arguments[1] : NULL;
    object = malloc(24);
    if (strcmp(arguments[1], "overflow") != 0) {
        free(object);
    }
    for (size_t index = 0; index < THREADS; index++) {
        pthread_create(&threads[index], NULL, churn, (void *)index);
    }
    if (error != NULL) {
        pthread_create(&threads[THREADS], NULL, go_wrong, NULL);
    }
    for (size_t index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
    }
    puts("done");
    return EXIT_SUCCESS;
}
