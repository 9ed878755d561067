// An integer that is given an address is noted for the link. One that is given a distance is not.
// RUN: %heap_types -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=stores-address
// CHECK: "riffle.stores-address tagged"

long tagged, distance;

void store(char *start, char *end)
{
    tagged = (long)start | 1;
    distance = (long)end - (long)start;
}
