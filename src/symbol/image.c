#include "symbol/image.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEBUG_FILES "/usr/lib/debug/.build-id"
/* How far back to look for a symbol that has others within it. */
#define MAX_NESTED 8

struct elf_reader {
    struct dc_pool *pool;
    struct dc_image *image;
    Elf *elf;
    const char *debug_path;
};

static void read_symbols(struct elf_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);
        GElf_Shdr home;
        if (name && type == STT_FUNC && symbol.st_shndx == SHN_UNDEF &&
            header->sh_type == SHT_DYNSYM)
            dc_append(reader->pool, &reader->image->names, {.name = dc_strdup(reader->pool, name)});
        /* Arm marks code and data with names such as $x. */
        if (!name || !*name || *name == '$' || symbol.st_shndx == SHN_UNDEF ||
            !gelf_getshdr(elf_getscn(reader->elf, symbol.st_shndx), &home))
            continue;
        bool is_code = home.sh_flags & SHF_EXECINSTR && type != STT_OBJECT;
        uint64_t end = home.sh_addr + home.sh_size;
        if (!is_code && type != STT_OBJECT)
            continue;
        name = dc_strndup(reader->pool, name, strcspn(name, "@"));
        if (is_code)
            dc_append(reader->pool, &reader->image->names,
                      {symbol.st_value, symbol.st_size, name, type == STT_GNU_IFUNC});
        if (is_code && !symbol.st_size && symbol.st_value < end)
            /* Assembly often gives no size. The top bit says so until the next symbol is known. */
            symbol.st_size = (end - symbol.st_value) | UINT64_C(1) << 63;
        if (symbol.st_size)
            dc_append(reader->pool, is_code ? &reader->image->functions : &reader->image->variables,
                      {symbol.st_value, symbol.st_size, name});
    }
}

static void find_debug_file(struct elf_reader *reader, Elf_Scn *section)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Nhdr note;
    size_t name, id;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &id));) {
        const unsigned char *bytes = data->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") || note.n_descsz > 64)
            continue;
        const char *path = DEBUG_FILES "/";
        for (size_t i = 0; i < note.n_descsz; i++)
            path = dc_format(reader->pool, "%s%02x%s", path, bytes[id + i], i ? "" : "/");
        reader->debug_path = dc_format(reader->pool, "%s.debug", path);
    }
}

static void read_sections(struct elf_reader *reader)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(reader->elf, section)) && gelf_getshdr(section, &header);) {
        reader->image->has_symbol_table |= header.sh_type == SHT_SYMTAB;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbols(reader, section, &header);
        else if (header.sh_type == SHT_NOTE)
            find_debug_file(reader, section);
    }
}

/* Reads 32-bit words at one of the file's addresses. */
static bool peek(const struct elf_reader *reader, uint64_t address, int32_t *words, size_t count)
{
    const struct dc_segment *segment = dc_image_segment(reader->image, address);
    size_t size, length = count * sizeof(*words);
    const char *file = elf_rawfile(reader->elf, &size);
    uint64_t offset = segment ? address - segment->address + segment->offset : UINT64_MAX;
    if (!file || offset > size || length > size - offset)
        return false;
    memcpy(words, file + offset, length);
    return true;
}

/* .eh_frame_hdr, in the one encoding that linkers write: a sorted table of functions. */
static void read_frames(struct elf_reader *reader, uint64_t table)
{
    static const unsigned char usual[] = {1, 0x1b, 0x03, 0x3b};
    int32_t head[3], entry[2], frame[4];
    if (!peek(reader, table, head, 3) || memcmp(head, usual, sizeof(usual)))
        return;
    for (int64_t i = 0; i < head[2]; i++) {
        if (!peek(reader, table + sizeof(head) + i * sizeof(entry), entry, 2))
            return;
        /* A frame has its length, its parent, its start relative to that field, and its size. */
        uint64_t start = table + entry[0], frame_address = table + entry[1];
        if (peek(reader, frame_address, frame, 4) && frame_address + 8 + frame[2] == start &&
            frame[3] > 0)
            dc_append(reader->pool, &reader->image->frames, {start, (uint64_t)frame[3], NULL});
    }
}

static void read_segments(struct elf_reader *reader)
{
    GElf_Phdr header;
    uint64_t frames = 0;
    for (int i = 0; gelf_getphdr(reader->elf, i, &header); i++) {
        if (header.p_type == PT_LOAD)
            dc_append(reader->pool, &reader->image->segments,
                      {header.p_vaddr, header.p_offset, header.p_filesz, header.p_memsz,
                       header.p_flags & PF_X});
        else if (header.p_type == PT_GNU_EH_FRAME)
            frames = header.p_vaddr;
    }
    if (frames)
        read_frames(reader, frames);
}

static void read_file(struct elf_reader *reader, const char *path, bool with_segments)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    reader->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (reader->elf && elf_kind(reader->elf) == ELF_K_ELF) {
        if (with_segments)
            read_segments(reader);
        read_sections(reader);
    }
    elf_end(reader->elf);
    close(fd);
}

static bool is_unsized(const struct dc_symbol *symbol)
{
    return symbol->size >> 63;
}

/* Of several names for one address, the one that people know comes first: malloc, __libc_malloc. */
static int by_start(const void *a, const void *b)
{
    const struct dc_symbol *x = a, *y = b;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    if (is_unsized(x) != is_unsized(y))
        return is_unsized(x) - is_unsized(y);
    int hidden = (int)strspn(x->name, "_") - (int)strspn(y->name, "_");
    int longer = (int)strlen(x->name) - (int)strlen(y->name);
    return hidden ? hidden : longer ? longer : strcmp(x->name, y->name);
}

/* Drops aliases and labels within functions, and ends each unsized symbol at the next. */
static void put_in_order(dc_symbols *symbols, const dc_symbols *frames)
{
    if (!symbols->len)
        return;
    qsort(symbols->at, symbols->len, sizeof(*symbols->at), by_start);
    struct dc_symbol *last = symbols->at;
    for (const struct dc_symbol *next = last + 1; next < symbols->at + symbols->len; next++) {
        bool is_label =
            is_unsized(next) && !is_unsized(last) && next->start - last->start < last->size;
        if (next->start != last->start && !is_label)
            *++last = *next;
    }
    symbols->len = (size_t)(last + 1 - symbols->at);
    dc_each (symbol, symbols) {
        if (!is_unsized(symbol))
            continue;
        const struct dc_symbol *frame = dc_symbol_at(frames, symbol->start);
        symbol->size = frame ? frame->start + frame->size - symbol->start : symbol->size << 1 >> 1;
        if (symbol < last)
            symbol->size = DC_MIN(symbol->size, symbol[1].start - symbol->start);
    }
}

struct dc_image dc_image_read(struct dc_pool *pool, const char *path)
{
    struct dc_image image = {0};
    struct elf_reader reader = {.pool = pool, .image = &image};
    elf_version(EV_CURRENT);
    read_file(&reader, path, true);
    if (reader.debug_path)
        read_file(&reader, reader.debug_path, false);
    put_in_order(&image.functions, &image.frames);
    put_in_order(&image.variables, &image.frames);
    return image;
}

struct dc_image dc_image_of_kernel(struct dc_pool *pool, const char *path)
{
    /* No sizes are given. Beyond this, an address is more likely in code that has no symbol. */
    const uint64_t longest = 64 << 10 | UINT64_C(1) << 63;
    struct dc_image image = {0};
    FILE *file = fopen(path, "re");
    for (char line[1024], *rest; file && fgets(line, sizeof(line), file);) {
        uint64_t start = strtoull(line, &rest, 16);
        if (start && strlen(rest) > 3 && strchr("tTwW", rest[1]))
            dc_append(pool, &image.functions,
                      {start, longest, dc_strndup(pool, rest + 3, strcspn(rest + 3, " \t\n"))});
    }
    if (file)
        fclose(file);
    put_in_order(&image.functions, &image.frames);
    return image;
}

bool dc_image_bias(const struct dc_image *image, uint64_t start, uint64_t offset, uint64_t *bias)
{
    uint64_t page = (uint64_t)getpagesize();
    dc_each (segment, &image->segments) {
        if (segment->executable && offset >= segment->offset / page * page &&
            offset < segment->offset + segment->file_size) {
            *bias = start - offset + segment->offset - segment->address;
            return true;
        }
    }
    return false;
}

const struct dc_segment *dc_image_segment(const struct dc_image *image, uint64_t address)
{
    dc_each (segment, &image->segments)
        if (address - segment->address < segment->size)
            return segment;
    return NULL;
}

const struct dc_symbol *dc_symbol_at(const dc_symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols->at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= DC_MIN(low, MAX_NESTED); back++)
        if (address - symbols->at[low - back].start < symbols->at[low - back].size)
            return &symbols->at[low - back];
    return NULL;
}
