#include "event/spelling.h"

#include <fnmatch.h>
#include <string.h>

#include "event/generic.h"

/* Only these tell "sched:sched_switch" from libpfm4's "inst_retired:stores" in a foreign file. */
static const char kernel_systems[] =
    "alarmtimer block bpf_trace bridge btrfs cgroup clk compaction cpuhp csd dma_fence drm "
    "exceptions ext4 fib fib6 filelock filemap huge_memory io_uring iomap iommu ipi irq "
    "irq_matrix irq_vectors jbd2 kmem kprobes kvm kvmmmu lock maple_tree mce migrate mmap "
    "mmap_lock module msr napi neigh net nfs nfs4 nmi notifier nvme oom page_pool pagemap percpu "
    "power printk probe qdisc random ras raw_syscalls rcu rpm rseq sched scsi signal skb sock "
    "sunrpc swiotlb task tcp thermal thp timer tlb udp vmalloc vmscan vsyscall workqueue "
    "writeback x86_fpu xdp xfs";
/* These pass the user's registers to perf, so they get through either filter. */
static const char user_systems[] = "syscalls uprobes probe_* sdt_*";
/* PMUs, and libpfm4's and perf's names for their events. */
static const char unfiltered_pmus[] =
    "msr power power_core rapl uncore_* unc_* *_unc *_unc_* cstate_* amd_l2 amd_l3 amd_nb amd_df "
    "amd_umc* amd_iommu* amd64_*_l3 amd64_rapl arm_cmn* arm_dsu* hisi_* smmuv3_* i915 ibs_op "
    "ibs_fetch";
static const char core_pmus[] = "cpu cpu_core cpu_atom cpu_lowpower armv8_* armv9_* apple_*_pmu";
static const char tracing_pmus[] = "kprobe uprobe breakpoint intel_pt intel_bts arm_spe* cs_etm";
static const char perf_timers[] = "duration_time user_time system_time";

enum { LONGEST_WORD = 127 };

static void copy_until(char word[LONGEST_WORD + 1], const char *text, const char *stops)
{
    size_t length = DC_MIN(strcspn(text, stops), (size_t)LONGEST_WORD);
    memcpy(word, text, length);
    word[length] = '\0';
}

/* Whether the name's first word matches one of the patterns, which spaces separate. */
static bool starts_with_one_of(const char *name, const char *patterns)
{
    char word[LONGEST_WORD + 1], pattern[LONGEST_WORD + 1];
    copy_until(word, name, ":/");
    for (; *patterns; patterns += strspn(patterns, " ")) {
        copy_until(pattern, patterns, " ");
        if (fnmatch(pattern, word, FNM_CASEFOLD) == 0)
            return true;
        patterns += strlen(pattern);
    }
    return false;
}

static bool starts_with_generic(const char *name, struct perf_event_attr *attr)
{
    char word[LONGEST_WORD + 1];
    copy_until(word, name, ":/");
    return dc_generic_find(word, attr);
}

bool dc_is_known_system(const char *tracepoint)
{
    const char *colon = tracepoint + strcspn(tracepoint, ":/");
    return *colon == ':' && colon[1] != ':' &&
           (starts_with_one_of(tracepoint, kernel_systems) ||
            starts_with_one_of(tracepoint, user_systems));
}

bool dc_is_known_pmu(const char *name)
{
    return starts_with_one_of(name, core_pmus) || starts_with_one_of(name, unfiltered_pmus);
}

bool dc_is_tracing_pmu(const char *name)
{
    return starts_with_one_of(name, tracing_pmus);
}

static bool looks_like_tracepoint(const char *name)
{
    /* Most other systems repeat their name, as in gpio:gpio_value. */
    size_t system = strcspn(name, ":/");
    return dc_is_known_system(name) ||
           (name[system] == ':' && strncmp(name, name + system + 1, system) == 0 &&
            name[2 * system + 1] == '_');
}

enum dc_filter dc_tracepoint_filter(const char *name)
{
    return starts_with_one_of(name, user_systems) ? DC_FILTER_IGNORED : DC_FILTER_KERNEL_ONLY;
}

enum dc_filter dc_event_filter(const char *name)
{
    struct perf_event_attr attr = {0};
    name += dc_starts_with(name, "perf::") ? strlen("perf::") : 0;
    if (starts_with_generic(name, &attr))
        return attr.type == PERF_TYPE_SOFTWARE ? dc_software_filter(attr.config)
                                               : DC_FILTER_APPLIES;
    if (looks_like_tracepoint(name))
        return dc_tracepoint_filter(name);
    if (starts_with_one_of(name, unfiltered_pmus))
        return DC_FILTER_REFUSED;
    return dc_is_time_name(name) ? DC_FILTER_IGNORED : DC_FILTER_APPLIES;
}

bool dc_is_time_name(const char *name)
{
    return starts_with_one_of(name, perf_timers);
}

const char *dc_event_canonical(struct dc_pool *pool, const char *name)
{
    /* The alias may stand within pmu/.../, and before modifiers or the PMU that --no-merge adds. */
    const char *stop = name + strcspn(name, ":/ ");
    const char *start = *stop == '/' && strchr(stop + 1, '/') ? stop + 1 : name;
    char word[LONGEST_WORD + 1];
    copy_until(word, start, ":/, ");
    struct perf_event_attr attr;
    const char *first = dc_generic_find(word, &attr) ? dc_generic_name(pool, &attr) : word;
    if (dc_same(first, word))
        return name;
    return dc_format(pool, "%.*s%s%s", (int)(start - name), name, first, start + strlen(word));
}

bool dc_event_same(struct dc_pool *pool, const char *a, const char *b)
{
    return dc_same(a, b) || dc_same(dc_event_canonical(pool, a), dc_event_canonical(pool, b));
}

bool dc_are_modifiers(const char *letters)
{
    for (const char *c = letters; *c; c++)
        if (!strchr(DC_MODIFIERS, *c) || (*c != 'p' && strchr(c + 1, *c)))
            return false;
    return *letters;
}

/* Where modifiers may begin: after "pmu/terms/", "pmu::event", "system:event" or a plain name. */
static size_t stem_length(const char *text, bool is_tracepoint)
{
    const char *slash = strrchr(text, '/');
    if (slash && slash != strchr(text, '/'))
        return (size_t)(slash + 1 - text);
    const char *last = strstr(text, "::");
    if (last)
        last += 2;
    else if (dc_starts_with(text, "mem:") || is_tracepoint)
        last = strchr(text, ':') + 1;
    else
        last = text;
    return (size_t)(strchrnul(last, ':') - text);
}

/*
 * After a libpfm4 name, a field such as "S", "e" or "hub" is a unit mask or libpfm4's own
 * modifier. It is perf's only if it holds p, u or k, and no letter that would make it a word.
 */
static bool is_modifier_field(const char *field, bool perf_only)
{
    return dc_are_modifiers(field) &&
           (perf_only || (strpbrk(field, "ukp") && !strpbrk(field, "eb")));
}

/* What the fields say of user or kernel mode. */
enum level { UNSAID, OFF, ON };

/* libpfm4's "u=1" and "k=0". */
static bool take_level(const char *field, char letter, enum level *level)
{
    if (strlen(field) != 3 || field[0] != letter || field[1] != '=' || !strchr("01ynYN", field[2]))
        return false;
    *level = strchr("1yY", field[2]) ? ON : OFF;
    return true;
}

static const char *without_privilege(struct dc_pool *pool, const char *field, enum level *user,
                                     enum level *kernel)
{
    bool u = strchr(field, 'u'), k = strchr(field, 'k');
    *user = u ? ON : *user;
    *kernel = k ? ON : *kernel;
    char *rest = dc_alloc(pool, strlen(field) + 1, 1), *end = rest;
    for (; *field; field++)
        if (!strchr(u && k ? "ukh" : "uk", *field))
            *end++ = *field;
    return rest;
}

static void settle_privilege(struct dc_spelling *spelling, enum level user, enum level kernel)
{
    bool in_user = user == ON || (user == UNSAID && kernel != ON);
    bool in_kernel = kernel == ON || (kernel == UNSAID && user != ON);
    spelling->has_privilege = user != UNSAID || kernel != UNSAID;
    spelling->counts_nowhere = !in_user && !in_kernel;
    spelling->privilege = in_user == in_kernel ? DC_ALL : in_user ? DC_USER : DC_KERNEL;
}

struct dc_spelling dc_spelling_read(struct dc_pool *pool, const char *text, bool is_tracepoint)
{
    is_tracepoint |= looks_like_tracepoint(text);
    const char *stem = dc_strndup(pool, text, stem_length(text, is_tracepoint));
    const char *tail = text + strlen(stem);
    struct dc_spelling spelling = {.name = stem, .base = stem, .modifiers = ""};
    struct perf_event_attr attr;
    bool perf_only = strchr(stem, '/') || dc_starts_with(stem, "mem:") || is_tracepoint ||
                     dc_generic_find(stem, &attr);
    enum level user = UNSAID, kernel = UNSAID;
    dc_strings fields = *tail ? dc_split(pool, tail + (*tail == ':'), ':') : (dc_strings){0};
    dc_each (it, &fields) {
        const char *field = *it, *colon = it == fields.at && *tail != ':' ? "" : ":";
        if (take_level(field, 'u', &user) || take_level(field, 'k', &kernel))
            continue;
        if (is_modifier_field(field, perf_only)) {
            field = without_privilege(pool, field, &user, &kernel);
            spelling.modifiers = dc_format(pool, "%s%s", spelling.modifiers, field);
            if (!*field)
                continue;
        } else {
            spelling.base = dc_format(pool, "%s%s%s", spelling.base, colon, field);
        }
        spelling.name = dc_format(pool, "%s%s%s", spelling.name, colon, field);
    }
    settle_privilege(&spelling, user, kernel);
    return spelling;
}

bool dc_event_split_privilege(struct dc_pool *pool, const char *text, const char **name,
                              enum dc_privilege *privilege)
{
    struct dc_spelling spelling = dc_spelling_read(pool, text, false);
    bool split = spelling.has_privilege && !spelling.counts_nowhere;
    *name = split ? spelling.name : dc_strdup(pool, text);
    *privilege = spelling.privilege;
    return split;
}
