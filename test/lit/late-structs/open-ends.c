// An open array's room may be the next member, but is never the next element.
// RUN: %build_late %t %s -O2 -w | FileCheck %s
// RUN: %placements %t
// RUN: %build_late %t %s -O0 -w | FileCheck %s
// RUN: %placements %t
// CHECK-DAG: "header": {{.*}}"randomized"
// CHECK-DAG: "parcel": {{.*}}"randomized"
// CHECK-DAG: "letter": {{.*}}"pinned"{{.*}}(open-ends.c:{{[0-9]+}})
#include "Inputs/parcel.h"

struct message {
    int length;
    int kind;
    char text[];
};

struct letter {
    long before;
    struct message message;
    char room[64];
    long after;
};

struct header {
    long count;
    long total;
    struct parcel parcels[0];
};

static struct letter letter;
static struct header headers[3] = {{1, 2}, {3, 4}, {5, 6}};

int main(void)
{
    struct message *message = HIDDEN(&letter.message);
    for (int i = 0; i < 64; i++) {
        message->text[i] = 1;
    }
    EXPECT(letter.before == 0 && letter.after == 0 && letter.room[63] == 1);
    EXPECT(headers[1].count == 3 && headers[1].total == 4 && headers[2].count == 5);
    return failures;
}
