#include "backend/markers.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "workload/proc.h"

_Static_assert(sizeof(struct detcount_block_) == 8064 && sizeof(struct detcount_region_) == 296,
               "programs have the first protocol built in");

struct dc_marker_server {
    int socket;
    struct dc_launch launch;
    DC_ARRAY(struct dc_marked_thread *) threads;
    struct dc_map regions; /* from a name to its parts, one for each event of the pass */
    uint64_t fault;        /* that any thread has met */
};

uint64_t dc_marked_thread_add(struct dc_marked_thread *thread, struct detcount_source_ source)
{
    uint64_t first = DC_MAX(thread->words, 1);
    dc_append(thread->pool, &thread->sources, source);
    thread->words = first + source.words;
    return first;
}

void dc_marked_thread_describe(const struct dc_marked_thread *thread, struct detcount_block_ *block)
{
    block->words = thread->words;
    for (size_t i = 0; i < thread->sources.len; i++)
        block->sources[i] = thread->sources.at[i];
}

static size_t block_size(const struct dc_marked_thread *thread)
{
    return sizeof(struct detcount_block_) +
           (DETCOUNT_MAX_REGIONS_ + 1) * detcount_region_size_(thread->words);
}

const char *dc_job_listen(struct dc_job *job, int *fd, struct dc_error *error)
{
    struct dc_random random = dc_random_seed(dc_now(), (uint64_t)getpid());
    const char *name = dc_format(job->pool, "detcount-%016" PRIx64, dc_random_next(&random));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *end = stpcpy(address.sun_path + 1, name);
    *fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd < 0 || setsockopt(*fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) ||
        bind(*fd, (struct sockaddr *)&address, (socklen_t)(end - (char *)&address))) {
        dc_fail(error, DC_CANNOT, "can't make a socket for the markers: %s", strerror(errno));
        dc_remedy(error, "Raise 'ulimit -n', and allow Unix sockets in any sandbox.");
        return NULL;
    }
    dc_append(job->pool, &job->polled, {.fd = *fd, .events = POLLIN});
    return name;
}

int dc_marker_server_open(struct dc_job *job, struct dc_error *error)
{
    bool is_wanted = false;
    for (size_t i = 0; job->backend->regions && i < job->pass->events.len; i++)
        is_wanted |= job->pass->events.at[i]->has_regions;
    if (!is_wanted)
        return 0;
    if (dc_launch_find(job->launch, error))
        return -1;
    struct dc_marker_server *markers = job->markers = dc_new(job->pool, struct dc_marker_server, 1);
    const char *name = dc_job_listen(job, &markers->socket, error);
    if (!name)
        return -1;
    dc_strings environment = {0};
    for (const char *const *entry = job->launch->envp; *entry; entry++)
        if (!dc_starts_with(*entry, DETCOUNT_VARIABLE_ "="))
            dc_append(job->pool, &environment, *entry);
    dc_append(job->pool, &environment,
              dc_format(job->pool, DETCOUNT_VARIABLE_ "=aaaaaaaaaaaaaaaa%s", name));
    dc_append(job->pool, &environment, NULL);
    markers->launch = *job->launch;
    markers->launch.envp = environment.at;
    job->launch = &markers->launch;
    return 0;
}

int dc_marker_server_calibrate(struct dc_job *job, struct dc_error *error)
{
    dc_job_step *calibrate = job->markers ? job->backend->regions->calibrate : NULL;
    return calibrate ? calibrate(job, error) : 0;
}

static struct dc_part *parts_called(struct dc_job *job, const char *name)
{
    struct dc_map_entry *entry = dc_map_add(job->pool, &job->markers->regions, name);
    if (!entry->value) {
        entry->key = dc_strdup(job->pool, name);
        entry->value = dc_new(job->pool, struct dc_part, job->pass->events.len);
    }
    return entry->value;
}

/* The workload can write anything to the block, so no size is taken from it unchecked. */
static void add_regions(struct dc_job *job, const struct dc_marked_thread *thread)
{
    struct detcount_block_ *block = thread->block;
    const uint64_t *empty = (const uint64_t *)(detcount_region_at_(block, thread->words, 0) + 1);
    job->markers->fault = DC_MAX(job->markers->fault, block->fault);
    for (uint64_t i = 1; i < block->regions && i <= DETCOUNT_MAX_REGIONS_; i++) {
        const struct detcount_region_ *region = detcount_region_at_(block, thread->words, i);
        const uint64_t *sums = (const uint64_t *)(region + 1);
        const struct dc_region_sums added = {region->segments, sums, sums + thread->words, empty};
        const char *name = dc_strndup(thread->pool, region->name, sizeof(region->name) - 1);
        struct dc_part *parts = *name ? parts_called(job, name) : NULL;
        for (size_t event = 0; parts && event < job->pass->events.len; event++) {
            parts[event].calls += region->calls;
            parts[event].unbalanced += region->depth + region->stray_ends;
            parts[event].lost += region->lost;
            job->backend->regions->add(job, thread, &added, event, &parts[event]);
        }
    }
}

static void finish_thread(struct dc_job *job, size_t index)
{
    struct dc_marker_server *markers = job->markers;
    struct dc_marked_thread *thread = markers->threads.at[index];
    if (thread->block) {
        add_regions(job, thread);
        munmap(thread->block, block_size(thread));
    }
    if (job->backend->regions->leave)
        job->backend->regions->leave(job, thread);
    markers->threads.len--;
    memmove(&markers->threads.at[index], &markers->threads.at[index + 1],
            (markers->threads.len - index) * sizeof(struct dc_marked_thread *));
    dc_pool_free(thread->pool);
}

static bool is_alive(pid_t pid, pid_t tid)
{
    return syscall(SYS_tgkill, pid, tid, 0) == 0 || errno == EPERM;
}

/* Anyone can reach the socket. Another user's process gets counters only if we started it. */
static bool is_ours(struct ucred sender)
{
    pid_t pid = sender.uid == getuid() ? getpid() : sender.pid;
    while (pid > 1 && pid != getpid())
        pid = dc_task_stat(pid).parent;
    return pid == getpid();
}

struct marker_request {
    struct detcount_hello_ hello;
    struct ucred sender;
    struct sockaddr_un address;
    socklen_t address_size;
};

/* False if none is waiting. */
static bool receive(int socket, struct marker_request *request)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(struct ucred))];
    } control = {0};
    *request = (struct marker_request){.sender.uid = (uid_t)-1};
    struct msghdr message = {.msg_name = &request->address,
                             .msg_namelen = sizeof(request->address),
                             .msg_iov = &(struct iovec){&request->hello, sizeof(request->hello)},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};
    if (recvmsg(socket, &message, 0) < 0)
        return false;
    if (control.header.cmsg_type == SCM_CREDENTIALS)
        memcpy(&request->sender, CMSG_DATA(&control.header), sizeof(request->sender));
    request->address_size = message.msg_namelen;
    return true;
}

/* The block's descriptor comes first. With none, it is a refusal. False with errno if it fails. */
static bool answer(int socket, struct marker_request *request, int block, const dc_fds *fds)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE((DETCOUNT_MAX_READS_ + 1) * sizeof(int))];
    } control = {.header = {CMSG_LEN((fds->len + 1) * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &block, sizeof(int));
    for (size_t i = 0; i < fds->len; i++)
        memcpy(CMSG_DATA(&control.header) + (i + 1) * sizeof(int), &fds->at[i], sizeof(int));
    const struct msghdr message = {.msg_name = &request->address,
                                   .msg_namelen = request->address_size,
                                   .msg_iov =
                                       &(struct iovec){&request->hello, sizeof(request->hello)},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = block < 0 ? 0 : control.header.cmsg_len};
    /* The thread may have been killed since it asked. */
    return sendmsg(socket, &message, MSG_NOSIGNAL) >= 0 || errno == ECONNREFUSED;
}

static int share_block(struct dc_job *job, struct dc_marked_thread *thread,
                       struct marker_request *request, struct dc_error *error)
{
    int fd = memfd_create("detcount-regions", MFD_CLOEXEC);
    void *block = fd < 0 || ftruncate(fd, (off_t)block_size(thread))
                      ? MAP_FAILED
                      : mmap(NULL, block_size(thread), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (block != MAP_FAILED)
        dc_marked_thread_describe(thread, thread->block = block);
    bool failed = !thread->block || !answer(job->markers->socket, request, fd, &thread->fds);
    if (failed) {
        dc_fail(error, DC_CANNOT, "can't give a thread the memory for its regions: %s",
                strerror(errno));
        dc_remedy(error, "Raise 'ulimit -n', 'ulimit -f' or 'ulimit -v'.");
    }
    if (fd >= 0)
        close(fd);
    return failed ? -1 : 0;
}

static int join(struct dc_job *job, struct marker_request *request, struct dc_error *error)
{
    struct dc_marker_server *markers = job->markers;
    pid_t pid = request->sender.pid, tid = (pid_t)request->hello.tid;
    if (request->hello.protocol != DETCOUNT_PROTOCOL_) {
        dc_fail(error, DC_CANNOT, "the workload's markers are from a later detcount.h");
        return dc_remedy(error, "Upgrade detcount, or build with the header of this one.");
    }
    if (!is_alive(pid, tid) && is_alive(pid, pid) && tid < pid) {
        dc_fail(error, DC_CANNOT, "a thread with markers is in a PID namespace of its own");
        return dc_remedy(error, "Run detcount inside that namespace.");
    }
    /* One that asks again has another program now, or has lost its descriptors. */
    for (size_t i = markers->threads.len; i--;)
        if (markers->threads.at[i]->tid == tid ||
            !is_alive(markers->threads.at[i]->pid, markers->threads.at[i]->tid))
            finish_thread(job, i);

    struct dc_pool *pool = dc_pool_new();
    struct dc_marked_thread *thread = dc_new(pool, struct dc_marked_thread, 1);
    *thread = (struct dc_marked_thread){.pool = pool, .pid = pid, .tid = tid};
    dc_append(job->pool, &markers->threads, thread);
    int status = is_alive(pid, tid) ? job->backend->regions->join(job, thread, error) : 1;
    if (!status)
        return share_block(job, thread, request, error);
    answer(markers->socket, request, -1, &(dc_fds){0});
    finish_thread(job, markers->threads.len - 1);
    return DC_MIN(status, 0);
}

/* One at a time, so that a program that keeps starting threads can't hold up a turn. */
int dc_marker_server_serve(struct dc_job *job, struct dc_error *error)
{
    struct marker_request request;
    if (!job->markers || !receive(job->markers->socket, &request))
        return 0;
    if (is_ours(request.sender))
        return join(job, &request, error);
    answer(job->markers->socket, &request, -1, &(dc_fds){0});
    return 0;
}

void dc_marker_server_note_switch(const struct dc_job *job)
{
    for (size_t i = 0; job->markers && i < job->markers->threads.len; i++)
        __atomic_add_fetch(&job->markers->threads.at[i]->block->turn, 1, __ATOMIC_SEQ_CST);
}

static int refuse_names(uint64_t fault, struct dc_error *error)
{
    if (fault == DETCOUNT_BAD_NAME_) {
        dc_fail(error, DC_USAGE, "a marker's name is missing, empty or over the limit of %d bytes",
                DETCOUNT_NAME_SIZE_ - 1);
        return dc_remedy(error, "Give each region a short name.");
    }
    dc_fail(error, DC_USAGE, "the workload is over the limit of %d regions", DETCOUNT_MAX_REGIONS_);
    return dc_remedy(error, "Use one name for all calls of a region.");
}

int dc_marker_server_read(struct dc_job *job, struct dc_error *error)
{
    struct dc_marker_server *markers = job->markers;
    if (!markers)
        return 0;
    while (markers->threads.len)
        finish_thread(job, 0);
    if (markers->fault || markers->regions.entries.len > DETCOUNT_MAX_REGIONS_)
        return refuse_names(markers->fault, error);
    struct dc_entry *entry = job->run.entries.at;
    for (size_t event = 0; event < job->pass->events.len; event++) {
        const struct dc_planned_event *planned = job->pass->events.at[event];
        dc_each (region, &markers->regions.entries) {
            struct dc_part part = ((struct dc_part *)region->value)[event];
            part.region = region->key;
            if (planned->recorded && planned->has_regions)
                dc_append(job->pool, &entry->parts, part);
        }
        entry += planned->recorded;
    }
    return 0;
}

void dc_marker_server_close(struct dc_job *job)
{
    if (!job->markers)
        return;
    while (job->markers->threads.len)
        finish_thread(job, job->markers->threads.len - 1);
    if (job->markers->socket >= 0)
        close(job->markers->socket);
}
