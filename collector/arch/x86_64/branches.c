#include "collector/arch/x86_64/branches.h"

#include <elf.h>
#include <string.h>

enum { JUMP_IF_EQUAL = 4, JUMP_IF_UNEQUAL = 5, ALWAYS = 16, LONGEST_PREAMBLE = 48, FARTHEST_TEST = 24 };
enum { CALL = 0xe8, SHORT_JUMP = 0xeb, LONG_JUMP = 0xe9, FARTHEST_CALL = 1 << 27 };

typedef struct {
    int condition;
    size_t next, target;
} Jump;

static bool read_jump(MachineCode code, size_t at, Jump *jump)
{
    const uint8_t *bytes = code.bytes + at;
    const size_t room = code.size - at;
    int32_t distance = 0;
    if (room >= 2 && (bytes[0] == 0xeb || bytes[0] >> 4 == 7)) {
        *jump = (Jump){bytes[0] == 0xeb ? ALWAYS : bytes[0] & 15, at + 2, 0};
        distance = bytes[1] < 0x80 ? bytes[1] : bytes[1] - 0x100;
    } else if (room >= 6 && (bytes[0] == 0xe9 || (bytes[0] == 0x0f && bytes[1] >> 4 == 8))) {
        *jump = bytes[0] == 0xe9 ? (Jump){ALWAYS, at + 5, 0} : (Jump){bytes[1] & 15, at + 6, 0};
        memcpy(&distance, code.bytes + jump->next - sizeof distance, sizeof distance);
    } else {
        return false;
    }
    jump->target = jump->next + (size_t)(int64_t)distance;
    return jump->target < code.size;
}

size_t code_entered(MachineCode code, size_t return_offset)
{
    static const struct {
        const char *bytes;
        int enters_if;
    } tests[] = {
        {"\x84\xc0", JUMP_IF_UNEQUAL},   /* test %al, %al */
        {"\x3c\x01", JUMP_IF_EQUAL},     /* cmp $1, %al */
        {"\x48\x85\xc0", JUMP_IF_EQUAL}, /* test %rax, %rax, after a single with copyprivate */
    };
    const size_t end = return_offset + FARTHEST_TEST < code.size ? return_offset + FARTHEST_TEST : code.size;
    for (size_t at = return_offset; at + 3 < end; at++) {
        for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
            const size_t length = strlen(tests[i].bytes);
            Jump jump;
            for (size_t branch = at + length; memcmp(code.bytes + at, tests[i].bytes, length) == 0 && branch < end;
                 branch++)
                if (read_jump(code, branch, &jump) &&
                    (jump.condition == JUMP_IF_EQUAL || jump.condition == JUMP_IF_UNEQUAL))
                    return jump.condition == tests[i].enters_if ? jump.target : jump.next;
        }
    }
    return return_offset;
}

static bool read_call(MachineCode code, size_t at, uint8_t opcode, int64_t *target)
{
    int32_t distance = 0;
    if (at + CALL_SIZE > code.size || code.bytes[at] != opcode)
        return false;
    memcpy(&distance, code.bytes + at + 1, sizeof distance);
    *target = (int64_t)(at + CALL_SIZE) + distance;
    return distance > -FARTHEST_CALL && distance < FARTHEST_CALL;
}

/* The straight code before a call begins after the previous call or jump, and is seldom long. */
static size_t start_of_block(MachineCode code, size_t call)
{
    size_t start = call > LONGEST_PREAMBLE ? call - LONGEST_PREAMBLE : 0;
    int64_t target = 0;
    Jump jump;
    for (size_t at = start > CALL_SIZE ? start - CALL_SIZE : 0; at < call; at++) {
        if (read_call(code, at, CALL, &target) && at + CALL_SIZE <= call)
            start = at + CALL_SIZE;
        else if (read_jump(code, at, &jump) && jump.condition == ALWAYS && jump.next <= call && jump.next > start)
            start = jump.next;
    }
    return start;
}

/* Bytes within other instructions can look like jumps, but seldom like ones to just this place. */
size_t jumps_to_call(MachineCode code, size_t return_offset, size_t *jumps, size_t capacity)
{
    if (return_offset < CALL_SIZE)
        return 0;
    const size_t call = return_offset - CALL_SIZE, start = start_of_block(code, call);
    size_t count = 0;
    Jump jump;
    for (size_t at = 0; at < code.size && count < capacity; at++)
        if (read_jump(code, at, &jump) && jump.target >= start && jump.target <= call)
            jumps[count++] = at;
    return count;
}

bool target_of_call(MachineCode code, size_t return_offset, int64_t *target)
{
    return return_offset >= CALL_SIZE && read_call(code, return_offset - CALL_SIZE, CALL, target);
}

bool next_tail_call(MachineCode code, size_t *return_offset, int64_t *target)
{
    for (size_t at = *return_offset; at < code.size; at++) {
        if (read_call(code, at, LONG_JUMP, target) && (uint64_t)*target >= code.size) {
            *return_offset = at + CALL_SIZE;
            return true;
        }
        if (code.bytes[at] == SHORT_JUMP && at + 2 <= code.size) {
            *target = (int64_t)at + 2 + (code.bytes[at + 1] < 0x80 ? code.bytes[at + 1] : code.bytes[at + 1] - 0x100);
            *return_offset = at + 2;
            if ((uint64_t)*target >= code.size)
                return true;
        }
    }
    return false;
}

bool may_jump_to_stub(MachineCode code, size_t return_offset, uint64_t target_address)
{
    enum { STUB_ALIGNMENT = 16 };
    return target_address % STUB_ALIGNMENT == 0 && code.bytes[return_offset - 2] != SHORT_JUMP;
}

bool can_read_code_of(unsigned elf_machine)
{
    return elf_machine == EM_X86_64;
}
