/*
 * The bounds-MMU against a model of single bytes: an instruction must fault exactly if one of the
 * bytes that it names is outside the object, and no neighbour in the frame may ever change.
 */
#include "probe.h"
#include "test/check.h"

#include <malloc.h>

/* Name, bytes touched, alignment that it needs, and the instructions, with the address in rdi. */
#define ACCESSES(X)                                                                                \
    X(load_1, 1, 1, "movzbl (%rdi), %eax")                                                         \
    X(load_2, 2, 1, "movswl (%rdi), %eax")                                                         \
    X(load_4, 4, 1, "movl (%rdi), %ecx")                                                           \
    X(load_8, 8, 1, "movq (%rdi), %r11")                                                           \
    X(store_1, 1, 1, "movb %al, (%rdi)")                                                           \
    X(store_2, 2, 1, "movw %cx, (%rdi)")                                                           \
    X(store_4, 4, 1, "movl $7, (%rdi)")                                                            \
    X(store_8, 8, 1, "movq %rdi, (%rdi)")                                                          \
    X(add, 4, 1, "addl $1, (%rdi)")                                                                \
    X(compare, 2, 1, "cmpw $1, (%rdi)")                                                            \
    X(bit_set, 4, 1, "btsl $3, (%rdi)")                                                            \
    X(swapped_load, 4, 1, "movbe (%rdi), %eax")                                                    \
    X(swapped_store, 8, 1, "movbe %rax, (%rdi)")                                                   \
    X(checksum, 1, 1, "crc32b (%rdi), %eax")                                                       \
    X(and_not, 4, 1, "andn (%rdi), %eax, %eax")                                                    \
    X(push, 8, 1, "pushq (%rdi); popq %rax")                                                       \
    X(exchange_1, 1, 1, "xchgb %al, (%rdi)")                                                       \
    X(exchange_8, 8, 1, "xchgq %rax, (%rdi)")                                                      \
    X(atomic_add, 4, 1, "lock xaddl %eax, (%rdi)")                                                 \
    X(atomic_or, 2, 1, "lock orw $1, (%rdi)")                                                      \
    X(atomic_compare, 8, 1, "lock cmpxchgq %rcx, (%rdi)")                                          \
    X(atomic_pair, 8, 1, "lock cmpxchg8b (%rdi)")                                                  \
    X(atomic_wide_pair, 16, 16, "lock cmpxchg16b (%rdi)")                                          \
    X(string_store, 11, 1, "movl $11, %ecx; rep stosb")                                            \
    X(string_store_words, 24, 1, "movl $3, %ecx; rep stosq")                                       \
    X(string_load, 12, 1, "movq %rdi, %rsi; movl $3, %ecx; rep lodsl")                             \
    X(string_copy, 9, 1, "movq %rsp, %rsi; movl $9, %ecx; rep movsb")                              \
    X(string_compare, 7, 1, "movq %rdi, %rsi; movl $7, %ecx; repe cmpsb")                          \
    X(string_scan, 2, 1, "scasw")                                                                  \
    X(string_backwards, 6, 1, "addq $5, %rdi; movl $6, %ecx; std; rep stosb; cld")                 \
    X(x87_load, 10, 1, "fldt (%rdi); fninit")                                                      \
    X(x87_store, 10, 1, "fninit; fldz; fstpt (%rdi)")                                              \
    X(x87_float, 4, 1, "flds (%rdi); fninit")                                                      \
    X(mmx_load, 8, 1, "movq (%rdi), %mm0; emms")                                                   \
    X(sse_load, 16, 1, "movups (%rdi), %xmm0")                                                     \
    X(sse_store, 16, 1, "movdqu %xmm0, (%rdi)")                                                    \
    X(sse_aligned_load, 16, 16, "paddb (%rdi), %xmm0")                                             \
    X(sse_streaming_store, 16, 16, "movntdq %xmm0, (%rdi)")                                        \
    X(sse_load_4, 4, 1, "movd (%rdi), %xmm0")                                                      \
    X(sse_load_8, 8, 1, "movq (%rdi), %xmm0")                                                      \
    X(sse_store_8, 8, 1, "movq %xmm0, (%rdi)")                                                     \
    X(sse_low_half, 8, 1, "movlps (%rdi), %xmm0")                                                  \
    X(sse_high_half, 8, 1, "movhpd (%rdi), %xmm0")                                                 \
    X(sse_store_half, 8, 1, "movhps %xmm0, (%rdi)")                                                \
    X(sse_duplicate, 8, 1, "movddup (%rdi), %xmm0")                                                \
    X(sse_insert_1, 1, 1, "pinsrb $1, (%rdi), %xmm0")                                              \
    X(sse_insert_2, 2, 1, "pinsrw $1, (%rdi), %xmm0")                                              \
    X(sse_insert_float, 4, 1, "insertps $0, (%rdi), %xmm0")                                        \
    X(sse_extract_1, 1, 1, "pextrb $1, %xmm0, (%rdi)")                                             \
    X(sse_extract_2, 2, 1, "pextrw $1, %xmm0, (%rdi)")                                             \
    X(sse_widen_2, 2, 1, "pmovzxbq (%rdi), %xmm0")                                                 \
    X(sse_widen_8, 8, 1, "pmovsxwd (%rdi), %xmm0")                                                 \
    X(sse_text, 16, 1, "pcmpistri $0, (%rdi), %xmm0")                                              \
    X(float_load, 4, 1, "movss (%rdi), %xmm0")                                                     \
    X(float_store, 4, 1, "movss %xmm0, (%rdi)")                                                    \
    X(float_add, 4, 1, "addss (%rdi), %xmm0")                                                      \
    X(float_root, 4, 1, "sqrtss (%rdi), %xmm0")                                                    \
    X(float_reciprocal, 4, 1, "rcpss (%rdi), %xmm0")                                               \
    X(float_round, 4, 1, "roundss $0, (%rdi), %xmm0")                                              \
    X(float_compare, 4, 1, "ucomiss (%rdi), %xmm0")                                                \
    X(float_mask, 4, 1, "cmpltss (%rdi), %xmm0")                                                   \
    X(float_to_double, 4, 1, "cvtss2sd (%rdi), %xmm0")                                             \
    X(float_to_long, 4, 1, "cvttss2si (%rdi), %rax")                                               \
    X(floats_to_doubles, 8, 1, "cvtps2pd (%rdi), %xmm0")                                           \
    X(double_load, 8, 1, "movsd (%rdi), %xmm0")                                                    \
    X(double_maximum, 8, 1, "maxsd (%rdi), %xmm0")                                                 \
    X(double_root, 8, 1, "sqrtsd (%rdi), %xmm0")                                                   \
    X(double_round, 8, 1, "roundsd $0, (%rdi), %xmm0")                                             \
    X(double_compare, 8, 1, "comisd (%rdi), %xmm0")                                                \
    X(double_mask, 8, 1, "cmpeqsd (%rdi), %xmm0")                                                  \
    X(double_to_float, 8, 1, "cvtsd2ss (%rdi), %xmm0")                                             \
    X(double_to_int, 8, 1, "cvtsd2si (%rdi), %eax")                                                \
    X(int_to_double, 4, 1, "cvtsi2sdl (%rdi), %xmm0")                                              \
    X(ints_to_doubles, 8, 1, "cvtdq2pd (%rdi), %xmm0")                                             \
    X(avx_load, 32, 1, "vmovups (%rdi), %ymm0")                                                    \
    X(avx_store, 32, 1, "vmovdqu %ymm0, (%rdi)")                                                   \
    X(avx_aligned_store, 32, 32, "vmovaps %ymm0, (%rdi)")                                          \
    X(avx_add, 32, 1, "vpaddd (%rdi), %ymm0, %ymm0")                                               \
    X(avx_broadcast_1, 1, 1, "vpbroadcastb (%rdi), %ymm0")                                         \
    X(avx_broadcast_8, 8, 1, "vbroadcastsd (%rdi), %ymm0")                                         \
    X(avx_insert, 16, 1, "vinsertf128 $1, (%rdi), %ymm0, %ymm0")                                   \
    X(avx_extract, 16, 1, "vextracti128 $1, %ymm0, (%rdi)")                                        \
    X(avx_widen, 8, 1, "vpmovzxbd (%rdi), %ymm0")                                                  \
    X(avx_halves, 8, 1, "vcvtph2ps (%rdi), %xmm0")                                                 \
    X(avx_shift_count, 16, 1, "vpslld (%rdi), %ymm0, %ymm0")                                       \
    X(avx_ints_to_doubles, 16, 1, "vcvtdq2pd (%rdi), %ymm0")                                       \
    X(avx_fused_float, 4, 1, "vfmadd231ss (%rdi), %xmm0, %xmm0")                                   \
    X(avx_fused_double, 8, 1, "vfnmsub132sd (%rdi), %xmm0, %xmm0")                                 \
    X(avx_gather, 4, 1, SAME_PLACE_ALL_LANES "vpgatherdd %ymm1, (%rdi,%ymm2), %ymm0")              \
    X(avx_masked_load, 4, 1, FIRST_LANE_ONLY "vmaskmovps (%rdi), %ymm1, %ymm0")                    \
    X(avx_masked_load_8, 8, 1, FIRST_WIDE_LANE_ONLY "vpmaskmovq (%rdi), %ymm1, %ymm0")             \
    X(avx_duplicate, 32, 1, "vmovddup (%rdi), %ymm0")                                              \
    X(mmx_unpack, 4, 1, "punpcklbw (%rdi), %mm0; emms")                                            \
    X(avx_masked_store, 4, 1, FIRST_LANE_ONLY "vpmaskmovd %ymm0, %ymm1, (%rdi)")

#define SAME_PLACE_ALL_LANES "vpxor %ymm2, %ymm2, %ymm2; vpcmpeqd %ymm1, %ymm1, %ymm1; "
#define FIRST_LANE_ONLY      "movl $-1, %eax; vmovd %eax, %xmm1; "
#define FIRST_WIDE_LANE_ONLY "movq $-1, %rax; vmovq %rax, %xmm1; "

#define DEFINE(name, width, alignment, code)                                                       \
    void access_##name(char *address);                                                             \
    __asm__(".pushsection .text; access_" #name ": " code "; ret; .popsection");
ACCESSES(DEFINE)

static const struct access {
    const char *name;
    void (*run)(char *);
    long width;
    unsigned long alignment;
} accesses[] = {
#define DESCRIBE(name, width, alignment, code) {#name, access_##name, width, alignment},
    ACCESSES(DESCRIBE)};

#define CROWD   128 /* enough to fill a frame with objects of the sizes below */
#define PATTERN 0x5a

static unsigned mistakes;

static bool compare_once(const struct access *access, char *object, long size, long offset)
{
    if ((uintptr_t)(object + offset) % access->alignment != 0) {
        return true;
    }
    bool should_fault = offset < 0 || offset + access->width > size;
    bool did_fault = faults(access->run, object + offset);
    bool blames_object = probe_fault_address >= object && probe_fault_address < object + size;
    if (did_fault == should_fault && !(did_fault && blames_object)) {
        return true;
    }
    printf("%s at %ld of %ld bytes: %s\n", access->name, offset, size,
           did_fault ? "a wrong fault" : "no fault");
    mistakes++;
    return false;
}

/* Around both ends, and across the boundary of the last page. */
static void compare(char *object, long size)
{
    long last_page = size & -(long)PAGE_BYTES;
    for (size_t index = 0; index < sizeof accesses / sizeof *accesses; index++) {
        const struct access *access = &accesses[index];
        long width = access->width;
        long offsets[] = {-width,
                          -1,
                          0,
                          1,
                          size - width,
                          size - width + 1,
                          size - 1,
                          size,
                          size & -width,
                          last_page - 1,
                          last_page - width + 1};
        for (size_t place = 0; place < sizeof offsets / sizeof *offsets; place++) {
            if (!compare_once(access, object, size, offsets[place])) {
                break;
            }
        }
    }
}

TEST(small_objects_in_both_slots_of_a_page)
{
    static const long sizes[] = {0, 1, 31, 32, 45, 64};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        long size = sizes[index];
        char *crowd[2 * CROWD];
        for (size_t member = 0; member < sizeof crowd / sizeof *crowd; member++) {
            crowd[member] = memset(malloc(size), PATTERN, size);
        }
        compare(crowd[CROWD], size);
        compare(crowd[CROWD + 1], size);
        memset(crowd[CROWD], PATTERN, size);
        memset(crowd[CROWD + 1], PATTERN, size);
        for (size_t member = 0; member < sizeof crowd / sizeof *crowd; member++) {
            for (long byte = 0; byte < size; byte++) {
                CHECK_EQUAL(crowd[member][byte], PATTERN);
            }
        }
    }
    CHECK_EQUAL(mistakes, 0);
}

TEST(objects_that_fill_and_cross_pages)
{
    static const long sizes[] = {4095, 4096, 4097, 4099, 8192, 8192 + 45};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        char *object = malloc(sizes[index]);
        compare(object, sizes[index]);
        free(object);
    }
    CHECK_EQUAL(mistakes, 0);
}

TEST(a_dead_slot_beside_a_live_one)
{
    char *objects[PAGE_BYTES / 16];
    char *first = NULL;
    char *second = NULL;
    for (size_t count = 0; first == NULL; count++) {
        CHECK(count < sizeof objects / sizeof *objects);
        second = objects[count] = memalign(64, 64);
        for (size_t index = 0; index < count; index++) {
            if ((uintptr_t)objects[index] / PAGE_BYTES == (uintptr_t)second / PAGE_BYTES) {
                first = objects[index];
            }
        }
    }
    uintptr_t dead = (uintptr_t)first;
    free(first);
    compare((char *)dead, 0);
    compare(second, 64);
    free(second);
    CHECK_EQUAL(mistakes, 0);
}

TEST(the_heap_is_never_executable)
{
    char *code = malloc(1);
    *code = (char)0xc3; /* ret */
    CHECK(faults((void (*)(char *))code, NULL));
    free(code);
}
