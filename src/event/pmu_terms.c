#include "event/pmu_terms.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "event/generic.h"
#include "event/vendor.h"
#include "machine/sysfs.h"

static const char *const config_names[] = {"config", "config1", "config2", NULL};

struct encoder {
    struct dc_lookup *lookup;
    const struct dc_pmu *pmu;
    struct perf_event_attr attr;
    bool has_alias, is_generic;
};

/* alias.scale, alias.unit and the like describe an alias. */
static bool is_alias_name(const char *name)
{
    return *name && *name != '.' && !dc_ends_with(name, ".scale") && !dc_ends_with(name, ".unit") &&
           !dc_ends_with(name, ".per-pkg") && !dc_ends_with(name, ".snapshot");
}

bool dc_pmu_has_alias(const struct dc_pmu *pmu, const char *name)
{
    return is_alias_name(name) && dc_sysfs_exists("%s/events/%s", pmu->directory, name);
}

const char *dc_pmu_alias(struct dc_pool *pool, const struct dc_pmu *pmu, const char *name)
{
    if (dc_pmu_has_alias(pmu, name))
        return name;
    const char *lower = dc_lower(pool, name);
    return !dc_same(lower, name) && dc_pmu_has_alias(pmu, lower) ? lower : NULL;
}

dc_strings dc_pmu_aliases(struct dc_pool *pool, const struct dc_pmu *pmu)
{
    dc_strings files = dc_sysfs_list(pool, "%s/events", pmu->directory), aliases = {0};
    dc_each (file, &files)
        if (is_alias_name(*file))
            dc_append(pool, &aliases, *file);
    return aliases;
}

/* A bare term has no value. Quotes protect the commas in a name. */
static dc_pairs split_terms(struct dc_pool *pool, const char *text)
{
    dc_pairs terms = {0};
    while (*text) {
        size_t length = 0;
        for (bool quoted = false; text[length] && (quoted || text[length] != ','); length++)
            quoted ^= text[length] == '\'';
        char *value = dc_strndup(pool, text, length);
        const char *name = dc_trim(strsep(&value, "="));
        *dc_push(pool, &terms) = (struct dc_pair){name, value ? dc_trim(value) : NULL};
        text += length + (text[length] == ',');
    }
    return terms;
}

void dc_pmu_terms_name(struct dc_lookup *lookup, const char *terms)
{
    dc_pairs pairs = split_terms(lookup->pool, terms);
    const char *name = dc_pairs_find(&pairs, "name");
    size_t quote = name && *name == '\'';
    if (name && strlen(name) > 2 * quote)
        lookup->event.name = dc_strndup(lookup->pool, name + quote, strlen(name) - 2 * quote);
}

static int reject_unknown(struct encoder *encoder, const struct dc_pair *term)
{
    struct dc_pool *pool = encoder->lookup->pool;
    if (dc_same(term->name, "freq")) {
        dc_fail(encoder->lookup->error, DC_USAGE, "the term '%s' is for sampling", term->name);
        return dc_remedy(encoder->lookup->error,
                         "Leave it out; `detcount sample` takes the period as an option.");
    }
    dc_strings formats = dc_sysfs_list(pool, "%s/format", encoder->pmu->directory);
    dc_strings aliases = term->value ? (dc_strings){0} : dc_pmu_aliases(pool, encoder->pmu);
    dc_append(pool, &formats, "config");
    dc_append(pool, &formats, "name");
    struct dc_nearest nearest = {.word = term->name};
    dc_each (alias, &aliases)
        dc_nearest_offer(&nearest, *alias);
    dc_each (format, &formats)
        dc_nearest_offer(&nearest, *format);
    const char *advice = dc_format(pool, "%s has %s.", encoder->pmu->name,
                                   dc_join_prose(pool, aliases.len ? &aliases : &formats, 12));
    if (!term->value && encoder->pmu->kind != DC_PMU_OTHER) {
        dc_vendor_offer(encoder->lookup->catalog, encoder->pmu, &nearest);
        advice = dc_vendor_advice(encoder->lookup->catalog, advice);
    }
    return dc_lookup_unknown(encoder->lookup, aliases.len ? "event" : "term", &nearest, advice);
}

/* `format` is "config:0-7,32-35": the value's bits fill those places from the lowest up. */
static int deposit(struct encoder *encoder, const char *term, const char *format, uint64_t value)
{
    struct dc_lookup *lookup = encoder->lookup;
    __u64 *const configs[] = {&encoder->attr.config, &encoder->attr.config1,
                              &encoder->attr.config2};
    char *ranges = dc_strdup(lookup->pool, format);
    int config = dc_term_find(config_names, strsep(&ranges, ":"));
    dc_cpus bits; /* the same list form */
    if (config < 0 || !ranges || dc_cpus_parse(lookup->pool, ranges, &bits, lookup->error) < 0 ||
        bits.at[bits.len - 1] > 63)
        return dc_lookup_absent(lookup, DC_STATUS_NOT_SUPPORTED,
                                dc_format(lookup->pool,
                                          "The term '%s' goes in %s, which detcount cannot set.",
                                          term, format),
                                NULL);
    if (bits.len < 64 && value >> bits.len) {
        dc_fail(lookup->error, DC_USAGE, "0x%" PRIx64 " is too large for '%s'", value, term);
        return dc_remedy(lookup->error, "The most is 0x%" PRIx64 ".",
                         (UINT64_C(1) << bits.len) - 1);
    }
    dc_each (bit, &bits) {
        *configs[config] = (*configs[config] & ~(UINT64_C(1) << *bit)) | (value & 1) << *bit;
        value >>= 1;
    }
    return 0;
}

static const char *format_of(struct encoder *encoder, const char *term)
{
    if (dc_term_find(config_names, term) >= 0)
        return dc_format(encoder->lookup->pool, "%s:0-63", term);
    return dc_sysfs_text(encoder->lookup->pool, "%s/format/%s", encoder->pmu->directory, term);
}

static int set_term(struct encoder *encoder, const struct dc_pair *term)
{
    const char *format = format_of(encoder, term->name);
    uint64_t value = 1;
    if (!format)
        return reject_unknown(encoder, term);
    if (term->value && !dc_parse_integer(term->value, &value)) {
        dc_fail(encoder->lookup->error, DC_USAGE, "'%s' is not a number", term->value);
        return dc_remedy(encoder->lookup->error, "Write %s=60, or %s=0x3c in hexadecimal.",
                         term->name, term->name);
    }
    return deposit(encoder, term->name, format, value);
}

static void read_scale(struct encoder *encoder, const char *alias)
{
    struct dc_lookup *lookup = encoder->lookup;
    const char *file = dc_format(lookup->pool, "%s/events/%s", encoder->pmu->directory, alias);
    const char *text = dc_sysfs_text(lookup->pool, "%s.scale", file);
    long double scale;
    if (text && dc_parse_real(text, &scale))
        lookup->event.scale = (double)scale;
    lookup->event.unit = dc_sysfs_text(lookup->pool, "%s.unit", file);
}

static int set_alias(struct encoder *encoder, const char *alias, const dc_pairs *typed)
{
    struct dc_lookup *lookup = encoder->lookup;
    const char *text = dc_sysfs_text(lookup->pool, "%s/events/%s", encoder->pmu->directory, alias);
    if (!text)
        return dc_lookup_absent(lookup, DC_STATUS_NOT_PERMITTED,
                                "Its definition in sysfs cannot be read.", "Run as root.");
    dc_pairs terms = split_terms(lookup->pool, text);
    dc_each (term, &terms) {
        bool is_blank = dc_same(term->value, "?");
        if (is_blank && !dc_pairs_find(typed, term->name)) {
            dc_fail(lookup->error, DC_USAGE, "'%s' needs a value for '%s'", alias, term->name);
            return dc_remedy(lookup->error, "Write %s/%s,%s=N/.", encoder->pmu->name, alias,
                             term->name);
        }
        if (!is_blank && !dc_same(term->name, "period") && set_term(encoder, term) < 0)
            return -1;
    }
    read_scale(encoder, alias);
    lookup->event.from = "sysfs";
    return 0;
}

/* The user typed none of these terms, so one that the PMU can't take is no usage error. */
static int set_vendor_event(struct encoder *encoder, const struct dc_vendor_event *event)
{
    struct dc_lookup *lookup = encoder->lookup;
    dc_pairs terms = split_terms(lookup->pool, event->terms);
    dc_each (term, &terms) {
        if (dc_same(term->name, "period") ||
            (format_of(encoder, term->name) && set_term(encoder, term) == 0))
            continue;
        return dc_lookup_absent(
            lookup, DC_STATUS_NOT_SUPPORTED,
            dc_format(lookup->pool, "It needs %s=%s, which this kernel's PMU %s does not take.",
                      term->name, term->value ? term->value : "1", encoder->pmu->name),
            NULL);
    }
    char *unit;
    double scale = strtod(event->scale_unit ? event->scale_unit : "", &unit);
    if (scale > 0 && isfinite(scale)) {
        lookup->event.scale = scale;
        lookup->event.unit = *unit ? unit : NULL;
    }
    lookup->event.from = dc_vendor_source(lookup->catalog);
    return 0;
}

static bool find_generic(const struct dc_pmu *pmu, const char *name, struct perf_event_attr *attr)
{
    return dc_generic_find(name, attr) && attr->type != PERF_TYPE_SOFTWARE &&
           (attr->type == PERF_TYPE_RAW || pmu->kind == DC_PMU_CORE);
}

/* 1 if a bare term names a whole event: an alias, rNNNN, a generic name or one of perf's. */
static int set_event(struct encoder *encoder, const char *name, const dc_pairs *typed)
{
    struct perf_event_attr generic = {0};
    const struct dc_vendor_event *named = NULL;
    const char *alias = dc_pmu_alias(encoder->lookup->pool, encoder->pmu, name);
    if (!alias && !find_generic(encoder->pmu, name, &generic)) {
        if (encoder->pmu->kind != DC_PMU_OTHER && !format_of(encoder, name))
            named = dc_vendor_event(encoder->lookup->catalog, encoder->pmu, name);
        if (!named)
            return 0;
    }
    if (encoder->has_alias) {
        dc_fail(encoder->lookup->error, DC_USAGE, "'%s' is a second event between the slashes",
                name);
        return dc_remedy(encoder->lookup->error, "Write %s/%s/ on its own.", encoder->pmu->name,
                         name);
    }
    encoder->has_alias = true;
    if (alias)
        return set_alias(encoder, alias, typed) < 0 ? -1 : 1;
    if (named)
        return set_vendor_event(encoder, named) < 0 ? -1 : 1;
    encoder->is_generic = generic.type != PERF_TYPE_RAW;
    encoder->attr.type = encoder->is_generic ? generic.type : encoder->attr.type;
    encoder->attr.config = generic.config;
    return 1;
}

/* `perf list --details` prints one for every event. */
static void ignore_period(struct dc_lookup *lookup)
{
    lookup->event.remark_code = DC_CODE_OPTION_UNUSED;
    lookup->event.remark = (struct dc_reason){"the term 'period' is ignored.",
                                              "`detcount sample` takes the period as an option."};
}

int dc_pmu_terms_encode(struct dc_lookup *lookup, const struct dc_pmu *pmu, const char *terms)
{
    struct encoder encoder = {.lookup = lookup, .pmu = pmu, .attr.type = pmu->type};
    lookup->event.kind = dc_event_kind_of(pmu->type, pmu);
    dc_pairs typed = split_terms(lookup->pool, terms), fields = {0};
    /* The event goes first, so that typed fields replace its own wherever they stand. */
    dc_each (term, &typed) {
        int is_event = term->value ? 0 : set_event(&encoder, term->name, &typed);
        if (is_event < 0)
            return -1;
        if (dc_same(term->name, "period"))
            ignore_period(lookup);
        else if (!is_event && !(dc_same(term->name, "name") && term->value))
            dc_append(lookup->pool, &fields, *term);
    }
    /* A PMU such as ibs_op is one event itself. */
    bool is_empty = !encoder.has_alias && !fields.len && pmu->kind != DC_PMU_OTHER;
    if (encoder.is_generic ? fields.len : is_empty) {
        dc_fail(lookup->error, DC_USAGE, "%s",
                fields.len ? "a generic event takes no terms" : "no event is between the slashes");
        return dc_remedy(lookup->error, "Give its code, as in %s/config=0x3c/.", pmu->name);
    }
    dc_each (term, &fields)
        if (set_term(&encoder, term) < 0)
            return -1;
    if (encoder.is_generic) {
        lookup->event.from = "generic";
        dc_lookup_encode_generic(lookup, encoder.attr, pmu);
    } else {
        dc_lookup_encode(lookup, encoder.attr, pmu);
    }
    return 0;
}
