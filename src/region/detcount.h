/*
 * Markers for the parts of a program that `detcount run --regions` is to count:
 *
 *     detcount_begin("parse");
 *     parse(text);
 *     detcount_end("parse");
 *
 * C and C++ need only this header. Both markers are macros that evaluate the name only under
 * detcount, and never count that. Otherwise they test a word and branch. They are not for signal
 * handlers. They do nothing if DETCOUNT_DISABLE is defined, or off Linux on x86-64 and arm64.
 *
 * Every later detcount counts programs that were built with this header.
 * Names that end in an underscore are private.
 */
#ifndef DETCOUNT_H
#define DETCOUNT_H

#if defined __GNUC__ && __INCLUDE_LEVEL__ && !defined DETCOUNT_WARNINGS_
#pragma GCC system_header
#endif

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same as functions, for other languages. They are in libdetcount. */
void detcount_begin(const char *name);
void detcount_end(const char *name);

/*
 * The protocol. Its version covers these structs, the variable, and every instruction of
 * DETCOUNT_PAUSE_ and DETCOUNT_RESUME_, whose cost detcount measures on its own copy.
 *
 * At its first marker, a thread sends a hello to detcount's socket. The answer brings a block of
 * shared memory and the thread's counters. From then on the thread reads them as a marker begins
 * and again as it ends, while it is in any region. A segment lies between two markers. The thread
 * adds up what the segments changed, word by word, and leaves the meaning to detcount.
 */
#define DETCOUNT_PROTOCOL_ 1
/* 16 letters, in which a process keeps the address of its state; then an abstract socket's name. */
#define DETCOUNT_VARIABLE_ "DETCOUNT_REGIONS"

enum { DETCOUNT_MAX_READS_ = 250, DETCOUNT_MAX_REGIONS_ = 1024, DETCOUNT_NAME_SIZE_ = 256 };
enum { DETCOUNT_BAD_NAME_ = 1, DETCOUNT_TOO_MANY_NAMES_ };

struct detcount_hello_ {
    uint32_t protocol, tid;
};

struct detcount_source_ {
    int64_t fd;           /* to read; or 0 for the next descriptor of the answer */
    uint64_t words;       /* that a read gives */
    uint64_t id_word, id; /* the one among them which shows that the read worked */
};

/* The regions follow it. The first has no name, and holds one empty segment. */
struct detcount_block_ {
    uint64_t words; /* of a reading: `turn`, and then those of each source */
    uint64_t turn;  /* detcount adds 1 before and after it switches counters */
    uint64_t regions, fault;
    struct detcount_source_ sources[DETCOUNT_MAX_READS_ + 1]; /* until one has no words */
};

/* Each word's sum follows it, and then for each word the number of segments that changed it. */
struct detcount_region_ {
    uint64_t calls, segments, depth, stray_ends, lost;
    char name[DETCOUNT_NAME_SIZE_];
};

static __inline__ uint64_t detcount_region_size_(uint64_t words)
{
    return sizeof(struct detcount_region_) + 2 * words * sizeof(uint64_t);
}

static __inline__ struct detcount_region_ *detcount_region_at_(struct detcount_block_ *block,
                                                               uint64_t words, uint64_t index)
{
    return (struct detcount_region_ *)((char *)(block + 1) + index * detcount_region_size_(words));
}

#if defined DETCOUNT_DISABLE || !defined __linux__ || !defined __GNUC__ || !defined __LP64__ ||    \
    !(defined __x86_64__ || defined __aarch64__)

#define detcount_begin(name) ((void)sizeof(name))
#define detcount_end(name) ((void)sizeof(name))

#else
#define DETCOUNT_WORKS_ 1

/* A list of these ends with one of size 0. */
struct detcount_read_ {
    int64_t fd;
    uint64_t *into, size;
};

/* Its two readings follow it. */
struct detcount_thread_ {
    /* The first is empty while no region is open. */
    struct detcount_read_ pause[DETCOUNT_MAX_READS_ + 1], resume[DETCOUNT_MAX_READS_ + 1];
    struct detcount_block_ *block;
    uint64_t block_size, *resumed, *paused, depth;
    uint16_t open[DETCOUNT_MAX_REGIONS_], by_hash[2 * DETCOUNT_MAX_REGIONS_];
};

/*
 * One for the process, whichever executable or library comes first. Threads are found by their
 * thread pointer, in a table of two levels that fork empties. Thread-local storage would not do: in
 * a library, its cost varies, or else it can make dlopen fail.
 */
#define DETCOUNT_TABLE_SIZE_ (sizeof(void *) << 18)
struct detcount_process_ {
    struct detcount_thread_ ***table;
    uint64_t signature;
    unsigned key; /* tells a new thread from a dead one that had its address */
    struct {
        uint16_t family;
        char name[108];
    } socket;
    unsigned socket_size;
};

#if defined __clang__ || defined __INTEL_COMPILER
#define DETCOUNT_SHARED_ __attribute__((weak, used, visibility("hidden")))
#else
#define DETCOUNT_SHARED_ __attribute__((weak, used, externally_visible, visibility("hidden")))
#endif
/* Once in each executable or library. They are null outside detcount. */
extern struct detcount_thread_ ***detcount_table_1_;
extern struct detcount_process_ *detcount_process_1_;
DETCOUNT_SHARED_ struct detcount_thread_ ***detcount_table_1_;
DETCOUNT_SHARED_ struct detcount_process_ *detcount_process_1_;

/*
 * All that a marker runs while the counters are its region's is in assembly, so it costs the same
 * with any compiler and flags. It touches no stack, and so causes no page fault.
 */
// clang-format off
#ifdef __x86_64__

#define DETCOUNT_READ_LIST_ \
    "1: mov 16(%%r8), %%rdx\n" \
    "test %%rdx, %%rdx\n" \
    "jz 2f\n" \
    "mov (%%r8), %%rdi\n" \
    "mov 8(%%r8), %%rsi\n" \
    "xor %%eax, %%eax\n" \
    "syscall\n" \
    "add $24, %%r8\n" \
    "jmp 1b\n" \
    "2:\n"
#define DETCOUNT_CLOBBERS_ "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r11", "memory"
#define DETCOUNT_PAUSE_(is_on) __asm__ __volatile__( \
    "cmpq $0, detcount_table_1_(%%rip)\n" \
    "jz 3f\n" \
    "mov detcount_table_1_(%%rip), %%r8\n" \
    "mov %%fs:0, %%rax\n" \
    "mov %%rax, %%rdx\n" \
    "shr $30, %%rdx\n" \
    "and $0x3ffff, %%edx\n" \
    "mov (%%r8,%%rdx,8), %%r8\n" \
    "test %%r8, %%r8\n" \
    "jz 2f\n" \
    "shr $12, %%eax\n" \
    "and $0x3ffff, %%eax\n" \
    "mov (%%r8,%%rax,8), %%r8\n" \
    "test %%r8, %%r8\n" \
    "jz 2f\n" \
    DETCOUNT_READ_LIST_ \
    "or $1, %%eax\n" \
    "3:" : "=@ccnz"(is_on) : : DETCOUNT_CLOBBERS_)
#define DETCOUNT_RESUME_(list) __asm__ __volatile__( \
    "mov %0, %%r8\n" DETCOUNT_READ_LIST_ : : "r"(list) : "cc", DETCOUNT_CLOBBERS_)
#define DETCOUNT_THREAD_POINTER_ "mov %%fs:0, %0"
#define DETCOUNT_CALL_(x86, arm) x86

#else

#define DETCOUNT_READ_LIST_ \
    "1: ldr x2, [x9, #16]\n" \
    "cbz x2, 2f\n" \
    "ldp x0, x1, [x9], #24\n" \
    "mov x8, #63\n" \
    "svc #0\n" \
    "b 1b\n" \
    "2:\n"
#define DETCOUNT_CLOBBERS_ "x0", "x1", "x2", "x8", "x9", "memory"
#define DETCOUNT_PAUSE_(is_on) __asm__ __volatile__( \
    "adrp %x0, detcount_table_1_\n" \
    "ldr %x0, [%x0, #:lo12:detcount_table_1_]\n" \
    "cbz %x0, 2f\n" \
    "mrs x0, tpidr_el0\n" \
    "ubfx x1, x0, #30, #18\n" \
    "ldr x9, [%x0, x1, lsl #3]\n" \
    "cbz x9, 2f\n" \
    "ubfx x1, x0, #12, #18\n" \
    "ldr x9, [x9, x1, lsl #3]\n" \
    "cbz x9, 2f\n" \
    DETCOUNT_READ_LIST_ : "=&r"(is_on) : : DETCOUNT_CLOBBERS_)
#define DETCOUNT_RESUME_(list) __asm__ __volatile__( \
    "mov x9, %0\n" DETCOUNT_READ_LIST_ : : "r"(list) : DETCOUNT_CLOBBERS_)
#define DETCOUNT_THREAD_POINTER_ "mrs %0, tpidr_el0"
#define DETCOUNT_CALL_(x86, arm) arm

#endif

#if defined __clang__ && defined __aarch64__ && !defined __OPTIMIZE__
/* Here every block ends with a jump, which the region would count. */
#define DETCOUNT_MARK_(name, begins) __extension__({ \
    static const struct detcount_read_ detcount_none_ = {0, 0, 0}; \
    const struct detcount_read_ *detcount_list_; \
    uintptr_t detcount_is_on_; \
    DETCOUNT_PAUSE_(detcount_is_on_); \
    detcount_list_ = detcount_is_on_ ? detcount_mark_(name, begins) : &detcount_none_; \
    DETCOUNT_RESUME_(detcount_list_); \
    (void)0; \
})
#else
/* "Likely", or the compiler would move it out of line, with a jump back that the region counts. */
#define DETCOUNT_MARK_(name, begins) __extension__({ \
    uintptr_t detcount_is_on_; \
    DETCOUNT_PAUSE_(detcount_is_on_); \
    if (__builtin_expect(detcount_is_on_ != 0, 1)) { \
        const struct detcount_read_ *detcount_list_ = detcount_mark_(name, begins); \
        DETCOUNT_RESUME_(detcount_list_); \
    } \
    (void)0; \
})
#endif
// clang-format on

#define detcount_begin(name) DETCOUNT_MARK_(name, 1)
#define detcount_end(name) DETCOUNT_MARK_(name, 0)

/* The kernel is called directly, which needs no feature macros and leaves errno alone. */
enum {
    DETCOUNT_WRITE_ = DETCOUNT_CALL_(1, 64),
    DETCOUNT_CLOSE_ = DETCOUNT_CALL_(3, 57),
    DETCOUNT_LSEEK_ = DETCOUNT_CALL_(8, 62),
    DETCOUNT_MMAP_ = DETCOUNT_CALL_(9, 222),
    DETCOUNT_MUNMAP_ = DETCOUNT_CALL_(11, 215),
    DETCOUNT_IOCTL_ = DETCOUNT_CALL_(16, 29),
    DETCOUNT_MADVISE_ = DETCOUNT_CALL_(28, 233),
    DETCOUNT_SOCKET_ = DETCOUNT_CALL_(41, 198),
    DETCOUNT_CONNECT_ = DETCOUNT_CALL_(42, 203),
    DETCOUNT_RECVMSG_ = DETCOUNT_CALL_(47, 212),
    DETCOUNT_BIND_ = DETCOUNT_CALL_(49, 200),
    DETCOUNT_FCNTL_ = DETCOUNT_CALL_(72, 25),
    DETCOUNT_GETTID_ = DETCOUNT_CALL_(186, 178),
    DETCOUNT_EXIT_GROUP_ = DETCOUNT_CALL_(231, 94),
    DETCOUNT_FACCESSAT_ = DETCOUNT_CALL_(269, 48)
};

/* Under names of our own, so that no other header is needed. */
char *detcount_getenv_(const char *) __asm__("getenv");
#if defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
/* These are in libpthread, and a program without that has one thread. */
#define DETCOUNT_PTHREAD_(declaration, name) static declaration __attribute__((weakref(name)))
#define DETCOUNT_HAS_THREADS_ (detcount_key_create_ && detcount_key_get_ && detcount_key_set_)
#else
#define DETCOUNT_PTHREAD_(declaration, name) declaration __asm__(name)
#define DETCOUNT_HAS_THREADS_ 1
#endif
DETCOUNT_PTHREAD_(int detcount_key_create_(unsigned *, void (*)(void *)), "pthread_key_create");
DETCOUNT_PTHREAD_(void *detcount_key_get_(unsigned), "pthread_getspecific");
DETCOUNT_PTHREAD_(int detcount_key_set_(unsigned, const void *), "pthread_setspecific");

/* Gives minus the errno on failure. The sixth argument is always 0. */
static __inline__ long detcount_call_5_(long number, long a, long b, long c, long d, long e)
{
#ifdef __x86_64__
    __asm__ __volatile__("mov %4, %%r10\nmov %5, %%r8\nxor %%r9d, %%r9d\nsyscall"
                         : "+a"(number)
                         : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
                         : "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
#else
    __asm__ __volatile__("mov x8, %0\nmov x0, %1\nmov x1, %2\nmov x2, %3\nmov x3, %4\nmov x4, %5\n"
                         "mov x5, #0\nsvc #0\nmov %0, x0"
                         : "+r"(number)
                         : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e)
                         : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "memory");
#endif
    return number;
}

static __inline__ long detcount_call_(long number, long a, long b, long c)
{
    long result;
    do
        result = detcount_call_5_(number, a, b, c, 0, 0);
    while (result == -4 /* EINTR */ && number != DETCOUNT_CLOSE_);
    return result;
}

/* Going on uncounted would leave detcount with a wrong number that it could not know of. */
static __inline__ void detcount_require_(int worked)
{
    static const char text[] =
        "detcount.h: this thread can't get its counters. Raise 'ulimit -n', keep it in detcount's "
        "network namespace, or unset " DETCOUNT_VARIABLE_ " to leave it out.\n";
    if (worked)
        return;
    detcount_call_(DETCOUNT_WRITE_, 2, (long)text, sizeof(text) - 1);
    detcount_call_(DETCOUNT_EXIT_GROUP_, 125, 0, 0);
    __builtin_trap();
}

/* Shared if there is a descriptor, and otherwise private and zeroed. */
static __inline__ void *detcount_map_(uint64_t size, long fd)
{
    long flags = fd < 0 ? 0x22 /* MAP_PRIVATE | MAP_ANONYMOUS */ : 1 /* MAP_SHARED */;
    long address = detcount_call_5_(DETCOUNT_MMAP_, 0, (long)size, 3 /* read, write */, flags, fd);
    detcount_require_(address > 0);
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* A forked child gets zeros, which also spares the parent the faults of copying on write. */
static __inline__ void *detcount_map_unshared_(uint64_t size)
{
    void *memory = detcount_map_(size, -1);
    detcount_call_(DETCOUNT_MADVISE_, (long)memory, (long)size, 15 /* MADV_NOHUGEPAGE */);
    detcount_require_(
        !detcount_call_(DETCOUNT_MADVISE_, (long)memory, (long)size, 18 /* MADV_WIPEONFORK */));
    return memory;
}

/* The variable's address may be that of the program which this one replaced. */
static __inline__ struct detcount_process_ *detcount_find_process_(char *variable)
{
    const uint64_t signature = 0x646574636f756e00U + DETCOUNT_PROTOCOL_;
    struct detcount_process_ *process;
    uint64_t address = 0;
    unsigned i;
    for (i = 0; i < 16; i++) {
        detcount_require_(variable[i]);
        address |= (uint64_t)((variable[i] - 'a') & 15) << 4 * i;
    }
    process = (struct detcount_process_ *)address; /* NOLINT(performance-no-int-to-ptr) */
    if (address && address % 4096 == 0 &&
        detcount_call_(DETCOUNT_FACCESSAT_, -1, (long)address, 0) != -14 /* EFAULT */ &&
        process->signature == (signature ^ address))
        return process;

    process = (struct detcount_process_ *)detcount_map_(sizeof(*process), -1);
    address = (uint64_t)process;
    process->signature = signature ^ address;
    process->table = (struct detcount_thread_ ***)detcount_map_unshared_(DETCOUNT_TABLE_SIZE_);
    detcount_require_(!DETCOUNT_HAS_THREADS_ || !detcount_key_create_(&process->key, 0));
    process->socket.family = 1; /* AF_UNIX */
    for (i = 0; variable[16 + i] && i + 1 < sizeof(process->socket.name); i++)
        process->socket.name[i + 1] = variable[16 + i];
    process->socket_size = i + 3;
    for (i = 0; i < 16; i++)
        variable[i] = (char)('a' + (address >> 4 * i & 15));
    return process;
}

__attribute__((constructor(101), no_sanitize_address)) static void detcount_start_(void)
{
    char *variable = detcount_process_1_ ? (char *)0 : detcount_getenv_(DETCOUNT_VARIABLE_);
    if (variable && *variable) {
        detcount_process_1_ = detcount_find_process_(variable);
        detcount_table_1_ = detcount_process_1_->table;
    }
}

/* This thread's place in the table. */
static __inline__ struct detcount_thread_ **detcount_slot_(void)
{
    struct detcount_thread_ ***row, **slots, **none = 0;
    uint64_t pointer;
    __asm__ __volatile__(DETCOUNT_THREAD_POINTER_ : "=r"(pointer));
    row = &detcount_table_1_[pointer >> 30 & 0x3ffff];
    slots = __atomic_load_n(row, __ATOMIC_ACQUIRE);
    if (!slots) {
        slots = (struct detcount_thread_ **)detcount_map_unshared_(DETCOUNT_TABLE_SIZE_);
        if (!__atomic_compare_exchange_n(row, &none, slots, 0, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE)) {
            detcount_call_(DETCOUNT_MUNMAP_, (long)slots, DETCOUNT_TABLE_SIZE_, 0);
            slots = none;
        }
    }
    return &slots[pointer >> 12 & 0x3ffff];
}

/* A struct cmsghdr with the block's descriptor and then the counters'. */
struct detcount_answer_ {
    uint64_t size;
    int level, type, fds[DETCOUNT_MAX_READS_ + 2];
};

static __inline__ void detcount_ask_(struct detcount_answer_ *answer)
{
    const struct detcount_process_ *process = detcount_process_1_;
    long fd = detcount_call_(DETCOUNT_SOCKET_, 1, 0x80002 /* SOCK_DGRAM | SOCK_CLOEXEC */, 0);
    struct detcount_hello_ hello;
    uint64_t data[2], message[7] = {0, 0, 0, 1, 0, sizeof(*answer), 0}; /* iovec and msghdr */
    hello.protocol = DETCOUNT_PROTOCOL_;
    hello.tid = (uint32_t)detcount_call_(DETCOUNT_GETTID_, 0, 0, 0);
    data[0] = (uint64_t)&hello;
    data[1] = sizeof(hello);
    message[2] = (uint64_t)data;
    message[4] = (uint64_t)answer;
    detcount_require_(
        fd >= 0 && !detcount_call_(DETCOUNT_BIND_, fd, (long)&process->socket, 2) &&
        !detcount_call_(DETCOUNT_CONNECT_, fd, (long)&process->socket, process->socket_size) &&
        detcount_call_(DETCOUNT_WRITE_, fd, (long)&hello, sizeof(hello)) > 0 &&
        detcount_call_(DETCOUNT_RECVMSG_, fd, (long)message, 0x40000000 /* MSG_CMSG_CLOEXEC */) >
            0 &&
        message[5] && !(message[6] & 8 /* MSG_CTRUNC */));
    detcount_call_(DETCOUNT_CLOSE_, fd, 0, 0);
}

/* If the program closes it, a file that it opens later should not get the same number. */
static __inline__ int detcount_move_up_(int fd)
{
    long moved = -1, least;
    for (least = 512; moved < 0 && least > fd; least /= 2)
        moved = detcount_call_(DETCOUNT_FCNTL_, fd, 1030 /* F_DUPFD_CLOEXEC */, least);
    if (moved < 0)
        return fd;
    detcount_call_(DETCOUNT_CLOSE_, fd, 0, 0);
    return (int)moved;
}

static __inline__ const struct detcount_read_ *detcount_resume_(struct detcount_thread_ *thread)
{
    const struct detcount_source_ *source = thread->block->sources;
    uint64_t i;
    if (!thread->depth)
        return &thread->resume[DETCOUNT_MAX_READS_];
    for (i = 0; source[i].words; i++)
        thread->resume[i].into[source[i].id_word] = thread->pause[i].into[source[i].id_word] = 0;
    thread->resumed[0] = __atomic_load_n(&thread->block->turn, __ATOMIC_RELAXED) / 2;
    thread->pause[0].size = thread->resume[0].size;
    return thread->resume;
}

/* Adds the segment that has just ended to the open regions. 0 if the counters are gone. */
static __inline__ int detcount_add_segment_(struct detcount_thread_ *thread)
{
    const struct detcount_source_ *source = thread->block->sources;
    uint64_t words = thread->block->words, i, word;
    int was_read = thread->pause[0].size != 0;
    thread->pause[0].size = 0;
    thread->paused[0] = (__atomic_load_n(&thread->block->turn, __ATOMIC_RELAXED) + 1) / 2;
    for (i = 0; source[i].words; i++)
        was_read &= thread->resume[i].into[source[i].id_word] == source[i].id &&
                    thread->pause[i].into[source[i].id_word] == source[i].id;
    for (i = 0; i < thread->depth; i++) {
        struct detcount_region_ *region =
            detcount_region_at_(thread->block, words, thread->open[i]);
        uint64_t *sums = (uint64_t *)(region + 1);
        region->segments++;
        region->lost += !was_read;
        for (word = 0; was_read && word < words; word++) {
            sums[word] += thread->paused[word] - thread->resumed[word];
            sums[words + word] += thread->paused[word] != thread->resumed[word];
        }
    }
    return was_read;
}

/* Adds an empty segment to the first region, and so touches every page that the reads write to. */
static __inline__ int detcount_try_(struct detcount_thread_ *thread)
{
    const struct detcount_read_ *list;
    uintptr_t is_on;
    int worked;
    thread->depth = 1;
    list = detcount_resume_(thread);
    DETCOUNT_RESUME_(list);
    DETCOUNT_PAUSE_(is_on);
    worked = is_on && detcount_add_segment_(thread);
    thread->depth = 0;
    return worked;
}

static __inline__ uint64_t detcount_thread_size_(uint64_t words)
{
    return sizeof(struct detcount_thread_) + 2 * words * sizeof(uint64_t);
}

static __inline__ void detcount_lay_out_(struct detcount_thread_ *thread,
                                         struct detcount_block_ *block, const int *fds)
{
    uint64_t word = 1, i;
    thread->block = block;
    thread->resumed = (uint64_t *)(thread + 1);
    thread->paused = thread->resumed + block->words;
    for (i = 0; block->sources[i].words; word += block->sources[i++].words) {
        thread->resume[i].fd = block->sources[i].fd ? block->sources[i].fd : *fds++;
        thread->resume[i].into = thread->resumed + word;
        thread->resume[i].size = block->sources[i].words * sizeof(uint64_t);
        thread->pause[i] = thread->resume[i];
        thread->pause[i].into = thread->paused + word;
    }
}

static __inline__ void detcount_leave_(struct detcount_thread_ **slot)
{
    struct detcount_thread_ *thread = *slot;
    const struct detcount_source_ *source = thread->block->sources;
    uint64_t size = detcount_thread_size_(thread->block->words), id = 0, i;
    *slot = 0;
    /* The program may have closed it, and have another file under its number. */
    for (i = 0; source[i].words; i++)
        if (!source[i].fd &&
            !detcount_call_(DETCOUNT_IOCTL_, thread->resume[i].fd,
                            0x80082407 /* PERF_EVENT_IOC_ID */, (long)&id) &&
            id == source[i].id)
            detcount_call_(DETCOUNT_CLOSE_, thread->resume[i].fd, 0, 0);
    detcount_call_(DETCOUNT_MUNMAP_, (long)thread->block, (long)thread->block_size, 0);
    detcount_call_(DETCOUNT_MUNMAP_, (long)thread, (long)size, 0);
}

__attribute__((noinline, unused)) static void detcount_join_(struct detcount_thread_ **slot)
{
    struct detcount_answer_ answer;
    struct detcount_thread_ *thread;
    struct detcount_block_ *block;
    uint64_t size, i;
    if (*slot)
        detcount_leave_(slot);
    __builtin_memset(&answer, 0, sizeof(answer));
    detcount_ask_(&answer);
    size = (uint64_t)detcount_call_(DETCOUNT_LSEEK_, answer.fds[0], 0, 2 /* SEEK_END */);
    block = (struct detcount_block_ *)detcount_map_(size, answer.fds[0]);
    detcount_call_(DETCOUNT_CLOSE_, answer.fds[0], 0, 0);

    for (i = 1; i < (answer.size - 16) / sizeof(int); i++)
        answer.fds[i] = detcount_move_up_(answer.fds[i]);
    thread = (struct detcount_thread_ *)detcount_map_unshared_(detcount_thread_size_(block->words));
    thread->block_size = size;
    detcount_lay_out_(thread, block, answer.fds + 1);
    block->regions = 1;
    *slot = thread;
    detcount_require_(
        detcount_try_(thread) &&
        (!DETCOUNT_HAS_THREADS_ || !detcount_key_set_(detcount_process_1_->key, thread)));
}

/* The region's index, which is new if its name is. 0 if it can't have one. */
static __inline__ uint16_t detcount_index_of_(struct detcount_thread_ *thread, const char *name)
{
    struct detcount_block_ *block = thread->block;
    uint32_t hash = 0, length, i;
    uint16_t *index;
    char *known;
    for (length = 0; name && name[length] && length < DETCOUNT_NAME_SIZE_; length++)
        hash = (hash * 31 + (unsigned char)name[length]) % (2 * DETCOUNT_MAX_REGIONS_);
    if (!length || length == DETCOUNT_NAME_SIZE_) {
        block->fault = DETCOUNT_BAD_NAME_;
        return 0;
    }
    for (; *(index = &thread->by_hash[hash]); hash = (hash + 97) % (2 * DETCOUNT_MAX_REGIONS_)) {
        known = detcount_region_at_(block, block->words, *index)->name;
        for (i = 0; i < length && known[i] == name[i];)
            i++;
        if (i == length && !known[i])
            return *index;
    }
    if (block->regions > DETCOUNT_MAX_REGIONS_) {
        block->fault = DETCOUNT_TOO_MANY_NAMES_;
        return 0;
    }
    known = detcount_region_at_(block, block->words, block->regions)->name;
    for (i = 0; i < length; i++)
        known[i] = name[i];
    return *index = (uint16_t)block->regions++;
}

/* A marker's work, which no region counts. Gives the reads that begin the next segment. */
__attribute__((noinline, unused)) static const struct detcount_read_ *
detcount_mark_(const char *name, int begins)
{
    struct detcount_thread_ **slot = detcount_slot_(), *thread;
    struct detcount_region_ *region;
    uint16_t index;
    uint64_t i;
    int has_counters = 1;
    if (!*slot || (DETCOUNT_HAS_THREADS_ && *slot != detcount_key_get_(detcount_process_1_->key)))
        detcount_join_(slot);
    thread = *slot;
    if (thread->depth)
        has_counters = detcount_add_segment_(thread);
    index = detcount_index_of_(thread, name);
    region = detcount_region_at_(thread->block, thread->block->words, index);
    if (index && begins && !region->depth++) {
        thread->open[thread->depth++] = index;
    } else if (index && !begins && !region->depth) {
        region->stray_ends++;
    } else if (index && !begins) {
        region->calls++;
        for (i = --region->depth ? 0 : thread->depth; i--;)
            if (thread->open[i] == index)
                thread->open[i] = thread->open[--thread->depth];
    }
    if (!has_counters && !thread->depth)
        detcount_join_(slot);
    return detcount_resume_(*slot);
}

#endif

#ifdef __cplusplus
}
#endif

#endif
