/*
 * Counters are opened on each listed thread, called a root, and the tasks that it starts inherit
 * them. A task that is born meanwhile may have all of them, some or none. So the tasks are listed
 * again until none is new, and if one is, the attach starts over with the markers of ancestry.h.
 */
#include "workload/attach.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "counter/decode.h"
#include "workload/ancestry.h"
#include "workload/proc.h"

#define PATIENCE (3 * DC_SECOND)
#define FORK_TIME (200 * DC_MS) /* to wait for a fork that may be under way */
#define SHORT_LIFE (20 * DC_MS) /* to wait for the end of a task that has only some counters */
#define NAP (200 * DC_US)
/* A listing can skip a thread when another exits. */
#define CLEAN_LISTINGS 2
#define MAX_TRIES 20

struct thread {
    uint64_t tid;
    bool is_dealt_with;
    struct dc_task *task; /* the rest is for a root */
    struct dc_markers *markers;
    struct dc_task_stat stat; /* once its counters were open */
    bool may_be_forking;      /* since before then, so that the child won't have them */
    bool has_forked;
    int events; /* tells of its own forks and names, once `ring` is mapped */
    struct dc_ring ring;
};

struct dc_attachment {
    struct dc_pool *pool;
    const struct dc_target *target;
    struct dc_task_set *set;
    bool names_threads, is_doubtful;
    struct dc_map threads;
    struct dc_ancestry *ancestry; /* or NULL */
    uint64_t deadline;
    int cause; /* the errno that ended the last attempt, and on whom; or 0 */
    pid_t refused;
    union dc_raw_record raw;
};

#define each_root(it, attachment)                                                                  \
    dc_each (entry, &(attachment)->threads.entries)                                                \
        for (struct thread *it = entry->value; it && it->task; it = NULL)

static struct thread *thread_of(struct dc_attachment *attachment, pid_t tid)
{
    struct thread *thread = dc_map_get(&attachment->threads, &(uint64_t){(uint64_t)tid});
    if (!thread) {
        thread = dc_new(attachment->pool, struct thread, 1);
        *thread = (struct thread){.tid = (uint64_t)tid, .events = -1};
        dc_map_add(attachment->pool, &attachment->threads, &thread->tid)->value = thread;
    }
    return thread;
}

/* This takes the counters from the tasks that inherited them too. */
static void close_root(struct dc_attachment *attachment, struct thread *root)
{
    if (root->task)
        dc_task_set_remove(attachment->set, root->task);
    if (root->markers)
        dc_markers_close(root->markers);
    dc_ring_unmap(&root->ring);
    if (root->events >= 0)
        close(root->events);
    *root = (struct thread){.tid = root->tid, .events = -1};
}

static int try_root(struct dc_attachment *attachment, struct thread *root)
{
    struct dc_ancestry *ancestry = attachment->ancestry;
    pid_t tid = (pid_t)root->tid;
    struct perf_event_attr attr = dc_counter_attr(&dc_dummy_encoding, DC_USER);
    attr.task = attr.comm = attr.sample_id_all = 1;
    attr.sample_type = DC_BASIC_FIELDS;
    root->events = dc_counter_open(&attr, tid, -1, -1);
    if (root->events < 0)
        return root->events;
    if (attachment->names_threads && dc_ring_map(&root->ring, root->events, 1))
        return -ENOMEM;
    root->markers = dc_new(attachment->pool, struct dc_markers, 1);
    *root->markers = (struct dc_markers){.tid = tid, .opened = dc_now()};
    int status = ancestry ? dc_ancestry_mark(ancestry, root->markers) : 0;
    if (!status)
        status = dc_task_set_add(
            attachment->set, (struct dc_task){tid, -1, .kind = DC_TASK_INHERITING}, &root->task);
    if (!status && ancestry)
        status = dc_ancestry_mark(ancestry, root->markers);
    return dc_can_see_tasks() ? status : -EMFILE;
}

static bool is_busy(const struct dc_task_stat *stat)
{
    return stat->state == 'R' || stat->state == 'D';
}

/* False if it can't be opened, unless it has exited. */
static bool open_root(struct dc_attachment *attachment, struct thread *root)
{
    /* Before Linux 6.2 a group is refused if the thread has swapped counters with a new child. */
    int status = -EINVAL;
    for (int tries = 0; status == -EINVAL && tries < MAX_TRIES; tries++)
        if ((status = try_root(attachment, root)))
            close_root(attachment, root);
    root->is_dealt_with = true;
    root->stat = dc_task_stat((pid_t)root->tid);
    root->may_be_forking = is_busy(&root->stat);
    if (!status || status == -ESRCH || (status != -EMFILE && !root->stat.is_alive))
        return true;
    attachment->cause = -status;
    attachment->refused = (pid_t)root->tid;
    return false;
}

static bool keeps_up(const struct dc_attachment *attachment)
{
    return (!attachment->ancestry || dc_ancestry_drain(attachment->ancestry)) &&
           dc_now() < attachment->deadline;
}

static bool nap(const struct dc_attachment *attachment)
{
    struct timespec length = dc_timespec(NAP);
    nanosleep(&length, NULL);
    return keeps_up(attachment);
}

/* A thread is not within a fork that began earlier if it sleeps, runs user code or ends a fork. */
static bool await_forks(struct dc_attachment *attachment)
{
    each_root (root, attachment) {
        while (root->may_be_forking) {
            struct dc_task_stat now = dc_task_stat((pid_t)root->tid);
            root->may_be_forking = is_busy(&now) && now.user_ticks == root->stat.user_ticks &&
                                   !root->markers->has_forked;
            if (dc_now() >= root->markers->opened + FORK_TIME)
                break;
            if (root->may_be_forking && !nap(attachment))
                return false;
        }
        /* Then the end of the run shows whether it forked at all; with no ring, assume so. */
        if (root->may_be_forking && !root->ring.control &&
            dc_ring_map(&root->ring, root->events, 1))
            root->has_forked = true;
    }
    return true;
}

static bool await_first_turn(const struct dc_attachment *attachment, pid_t tid)
{
    for (;;) {
        struct dc_task_stat stat = dc_task_stat(tid);
        if (stat.state != 'R' || stat.user_ticks || stat.system_ticks)
            return keeps_up(attachment);
        const struct dc_markers *from;
        if (dc_ancestry_of(attachment->ancestry, tid, &from) == DC_INHERITED_ALL)
            return true;
        if (!nap(attachment))
            return false;
    }
}

static bool is_wanted(const struct dc_target *target, pid_t tid)
{
    bool is_named = false;
    dc_each (id, &target->ids)
        is_named |= *id == tid;
    return is_named || target->wanted->kind == DC_ATTACH_PROCESSES;
}

enum listing { CLEAN, CHANGED, GAVE_UP };

static enum listing visit(struct dc_attachment *attachment, pid_t tid, bool is_first_listing)
{
    struct thread *thread = thread_of(attachment, tid);
    const struct dc_markers *from = NULL;
    if (thread->is_dealt_with)
        return CLEAN;
    if (!is_first_listing && !(attachment->ancestry && await_first_turn(attachment, tid)))
        return GAVE_UP;
    enum dc_inherited inherited =
        is_first_listing ? DC_INHERITED_NONE : dc_ancestry_of(attachment->ancestry, tid, &from);
    if (inherited == DC_INHERITED_ALL)
        return CLEAN;
    if (inherited == DC_INHERITED_SOME) {
        if (dc_now() >= from->opened + SHORT_LIFE && dc_task_stat(tid).is_alive)
            close_root(attachment, thread_of(attachment, from->tid));
        thread->is_dealt_with = !dc_task_stat(tid).is_alive;
        return CHANGED;
    }
    thread->is_dealt_with = true;
    if (!is_wanted(attachment->target, tid))
        return CLEAN;
    return open_root(attachment, thread) && keeps_up(attachment) ? CHANGED : GAVE_UP;
}

static enum listing visit_all(struct dc_attachment *attachment, bool is_first_listing)
{
    const struct dc_target *target = attachment->target;
    struct dc_pool *pool = dc_pool_new();
    dc_pids processes = {0};
    dc_each (id, &target->ids) {
        pid_t pid = dc_process_of(*id);
        if (pid)
            dc_append(pool, &processes, pid);
    }
    dc_pids tasks = dc_tasks_below(pool, &processes);
    enum listing listing = CLEAN;
    for (size_t i = 0; i < tasks.len && listing != GAVE_UP; i++) {
        enum listing one = visit(attachment, tasks.at[i], is_first_listing);
        listing = DC_MAX(listing, one);
    }
    dc_pool_free(pool);
    return listing;
}

static void close_markers(struct dc_attachment *attachment)
{
    each_root (root, attachment)
        dc_markers_close(root->markers);
    dc_ancestry_close(attachment->ancestry);
    attachment->ancestry = NULL;
}

static void start_over(struct dc_attachment *attachment)
{
    close_markers(attachment);
    dc_each (entry, &attachment->threads.entries)
        close_root(attachment, entry->value);
    attachment->cause = 0;
}

/* Once every task of a listing has the counters, so has every later one. */
static bool attempt(struct dc_attachment *attachment)
{
    enum listing listing = visit_all(attachment, true);
    for (int clean = 0; listing != GAVE_UP && clean < CLEAN_LISTINGS;) {
        if (listing == CHANGED && !(await_forks(attachment) && nap(attachment)))
            return false;
        listing = visit_all(attachment, false);
        clean = listing == CLEAN ? clean + 1 : 0;
    }
    return listing == CLEAN;
}

static void attach_to_tasks(struct dc_attachment *attachment)
{
    attachment->deadline = DC_NEVER;
    if (attempt(attachment) || attachment->cause)
        return;
    attachment->deadline = dc_now() + PATIENCE;
    while (!attachment->cause && dc_now() < attachment->deadline) {
        start_over(attachment);
        attachment->ancestry = dc_ancestry_open(attachment->pool, attachment->target->machine);
        if (!attachment->ancestry || !dc_can_see_tasks())
            break;
        if (attempt(attachment))
            return;
    }
    /* One listing may miss a task, but counts none twice. */
    start_over(attachment);
    attachment->deadline = DC_NEVER;
    attachment->is_doubtful = true;
    visit_all(attachment, true);
}

static void attach_to_cgroup(struct dc_attachment *attachment)
{
    const struct dc_target *target = attachment->target;
    dc_each (cpu, &target->machine->cpus) {
        const struct dc_task on_cpu = {*target->folders.at, cpu->id, .kind = DC_TASK_CGROUP_CPU};
        if (!attachment->cause)
            attachment->cause = -dc_task_set_add(attachment->set, on_cpu, &(struct dc_task *){0});
    }
}

int dc_attach(const struct dc_target *target, struct dc_task_set *set, bool names_threads,
              struct dc_attachment **attached, struct dc_error *error)
{
    struct dc_attachment *attachment = *attached = dc_new(set->pool, struct dc_attachment, 1);
    attachment->pool = set->pool;
    attachment->target = target;
    attachment->set = set;
    attachment->names_threads = names_threads;
    attachment->threads.type = &dc_number_map;
    if (target->wanted->kind == DC_ATTACH_CGROUP)
        attach_to_cgroup(attachment);
    else
        attach_to_tasks(attachment);
    close_markers(attachment);
    int cause = attachment->cause;
    /* What follows needs descriptors, and those may have run out. */
    if (cause)
        start_over(attachment);
    /* If it still lives, then its numbers were its own throughout. */
    if (dc_target_check(target, error))
        return -1;
    return cause ? dc_target_blame(target, attachment->refused, cause, error) : 0;
}

static void read_events(struct dc_attachment *attachment, struct thread *root)
{
    dc_ring_mark(&root->ring);
    while (dc_ring_next(&root->ring, &attachment->raw)) {
        struct dc_record record = dc_record_decode(&attachment->raw, DC_BASIC_FIELDS);
        struct thread *named = dc_map_get(&attachment->threads, &(uint64_t){record.thread});
        root->has_forked |= record.kind == DC_RECORD_FORK;
        if (record.name && named)
            snprintf(named->stat.name, sizeof(named->stat.name), "%s", record.name);
    }
}

bool dc_attachment_end(struct dc_attachment *attachment)
{
    each_root (root, attachment) {
        read_events(attachment, root);
        attachment->is_doubtful |= root->may_be_forking && root->has_forked;
    }
    each_root (root, attachment) {
        if (!attachment->names_threads)
            continue;
        struct dc_task_stat now = dc_task_stat((pid_t)root->tid);
        snprintf(root->task->name, sizeof(root->task->name), "%s%s",
                 now.is_alive ? now.name : root->stat.name, root->has_forked ? " + children" : "");
    }
    return !attachment->is_doubtful;
}

void dc_attachment_close(struct dc_attachment *attachment)
{
    for (size_t i = 0; attachment && i < attachment->threads.entries.len; i++) {
        struct thread *thread = attachment->threads.entries.at[i].value;
        thread->task = NULL; /* the set's to close */
        close_root(attachment, thread);
    }
}
