// In every placement each local is aligned and has its own bytes, and scalars lie below buffers.
// There are more scalars here than one group holds.
// RUN: for level in -O0 -O2; do %build_placed %t 1 -g $level %s && \
// RUN:     for seed in $(seq 100); do place run %t $seed || exit; done || exit; done

struct extent {
    unsigned long start, size, alignment;
    int is_buffer;
};

static struct extent extents[100];
static int count;

static __attribute__((noinline)) void note(void *volatile start, long size, long alignment, int is_buffer)
{
    extents[count++] = (struct extent){(unsigned long)start, size ? size : 1, alignment, is_buffer};
}

#define SCALAR(type, name) type name; note(&name, sizeof name, __alignof__(name), 0);
#define BUFFER(type, name, length) type name[length]; note(name, sizeof name, __alignof__(name), 1);
#define FOUR(n) SCALAR(char, a##n) SCALAR(short, b##n) SCALAR(int, c##n) SCALAR(long, d##n)
#define TWENTY(n) FOUR(n##0) FOUR(n##1) FOUR(n##2) FOUR(n##3) FOUR(n##4)

int main(void)
{
    TWENTY(0) TWENTY(1) TWENTY(2) TWENTY(3)
    SCALAR(long double, wide)
    SCALAR(_Alignas(64) int, line)
    BUFFER(char, empty, 0)
    BUFFER(char, odd, 3)
    BUFFER(long, numbers, 100)
    BUFFER(_Alignas(4096) char, page, 10)

    for (struct extent *one = extents; one < extents + count; one++) {
        if (one->start % one->alignment != 0) {
            return 1;
        }
        for (struct extent *other = extents; other < extents + count; other++) {
            if (one != other && other->start - one->start < one->size) {
                return 2;
            }
            if (one->is_buffer && !other->is_buffer && one->start < other->start) {
                return 3;
            }
        }
    }
    return 0;
}
