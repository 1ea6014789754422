/* Score-P writes wrong checksums, which tar libraries refuse, so the headers are read here. */
#include <string.h>
#include <zlib.h>

#include "base/files.h"
#include "engine/import/cube/cube.h"

enum { BLOCK = 512, NAME_LENGTH = 100, SIZE_AT = 124, SIZE_LENGTH = 12, TYPE_AT = 156, MAGIC_AT = 257 };

/* In octal, or from 8 GiB on in binary. */
static bool read_size(const unsigned char *field, uint64_t *size)
{
    size_t at = 0;
    *size = 0;
    if (field[0] & 0x80) {
        *size = UINT64_MAX;
        return true;
    }
    while (at < SIZE_LENGTH && field[at] == ' ')
        at++;
    const size_t first = at;
    for (; at < SIZE_LENGTH && field[at] >= '0' && field[at] <= '7'; at++)
        *size = 8 * *size + (field[at] - '0');
    return at > first && (at == SIZE_LENGTH || field[at] == ' ' || !field[at]);
}

bool cube_list_members(Cube *cube, const Text *archive)
{
    CallTree *tree = cube->tree;
    const unsigned char *bytes = (const unsigned char *)text_string(archive);
    if (archive->length < BLOCK || memcmp(bytes + MAGIC_AT, "ustar", 5) != 0)
        return import_error(tree, cube->path, 0, "this is no CUBE 4 file: it is not a tar archive");
    for (size_t at = 0; at + BLOCK <= archive->length && bytes[at];) {
        const char *name = intern_bytes(tree->interner, (const char *)bytes + at, NAME_LENGTH);
        uint64_t size = 0;
        if (!read_size(bytes + at + SIZE_AT, &size))
            return import_error(tree, cube->path, 0, "the archive is damaged: the header at byte %zu has no size", at);
        if (size > archive->length - at - BLOCK)
            return import_error(tree, cube->path, 0, "the archive is cut short or damaged: it ends within %s", name);
        if (bytes[at + TYPE_AT] == '0' || !bytes[at + TYPE_AT])
            map_put(&cube->members, key_of(intern(tree->interner, path_basename(name))), 0,
                    arena_copy(&tree->arena, &(ArchiveMember){bytes + at + BLOCK, size}, sizeof(ArchiveMember)));
        at += BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
    }
    return true;
}

ArchiveMember cube_member(const Cube *cube, const char *name)
{
    const ArchiveMember *member = map_get(&cube->members, key_of(intern(cube->tree->interner, name)), 0);
    return member ? *member : (ArchiveMember){0};
}

bool cube_inflate(ArchiveMember packed, Text *plain, size_t most)
{
    enum { EITHER_HEADER = 32 };
    unsigned char chunk[16 * 1024];
    z_stream stream = {.next_in = (unsigned char *)packed.bytes, .avail_in = (unsigned)packed.size};
    int code = inflateInit2(&stream, MAX_WBITS + EITHER_HEADER);
    while (code == Z_OK && plain->length <= most) {
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        code = inflate(&stream, Z_NO_FLUSH);
        text_add_bytes(plain, (const char *)chunk, sizeof chunk - stream.avail_out);
    }
    inflateEnd(&stream);
    return code == Z_STREAM_END && plain->length <= most;
}
