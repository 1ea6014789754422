#include <elf.h>
#include <math.h>
#include <string.h>

#include "collector/arch/operations.h"
#include "collector/arch/spin_loops.h"
#include "collector/launch/machine.h"
#include "collector/recording/run.h"
#include "collector/symbols/control_flow.h"
#include "collector/symbols/function_names.h"
#include "engine/accounting/instances.h"
#include "tests/unit/units.h"

static void symbols_become_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"relax._omp_fn.3", "relax"},
        {"main.omp_outlined_debug__", "main"},
        {"__grid_MOD_relax._omp_fn.0", "grid::relax"},
        {"_QMgridPrelax..omp_par.2", "grid::relax"},
        {"_QMgridFrelaxPsweep", "grid::relax::sweep"},
        {"_QFPinner", "inner"},
        {"_QQmain..omp_par", "main"},
        {"grid_mp_relax_.DIR.OMP.PARALLEL.2.split", "grid::relax"},
        {"use_mp_solver", "use_mp_solver"},
        {"_ZN7physics6SolverIdE5relaxEd._omp_fn.0", "physics::Solver::relax"},
        {"_Z4fillIfEvRSt6vectorIT_SaIS1_EE", "fill"},
        {"_ZNK12_GLOBAL__N_14MeshlsEi", "Mesh::operator<<"},
        {"_ZNK4MeshcvdEv", "Mesh::operator double"},
        {"_ZNK4MeshcvSt6vectorIdSaIdEEEv._omp_fn.0", "Mesh::operator std::vector"},
        {"_ZN4MeshnaEm", "Mesh::operator new[]"},
#ifdef HAVE_LIBIBERTY
        {"_ZN1r4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE", "r::main::{{closure}}"},
        {"_RINvNtCs1_4core3mem4swapjE", "core::mem::swap"},
#endif
    };
    Interner interner = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(function_name(&interner, cases[i][0]), cases[i][1]);
    assert_null(function_name(&interner, ".omp_outlined..2"));
    interner_free(&interner);
}

static void check_branches(MachineCode code, uint64_t first_return, uint64_t entered, uint64_t second_return)
{
    const Instruction *jumps[4], *second = instruction_before(code, second_return);
    assert_int_equal(code_entered(code, instruction_before(code, first_return)), entered);
    assert_int_equal(jumps_to_call(code, second, jumps, COUNT_OF(jumps)), 1);
    assert_int_equal(jumps[0]->address, entered);
    assert_int_equal(predecessor(code, jumps[0])->flow, FLOW_BRANCH_IF_LET_IN);
    assert_int_equal(jumps[0][-1].flow, FLOW_JUMP_THROUGH_SLOT);
}

static void branches_are_followed(void **state)
{
    (void)state;
    Arena arena = {0};
    /* call; test %al, %al; jne 21; call *slot; jmp *slot; jmp 9 */
    static const uint8_t x86[] = {0xe8, 0, 0, 0,    0,    0x84, 0xc0, 0x75, 12, 0xff, 0x15, 0,
                                  0,    0, 0, 0xff, 0x25, 8,    0,    0,    0,  0xeb, 0xf2};
    check_branches(read_machine_code(&arena, (CodeBytes){EM_X86_64, x86, sizeof x86, 0x1000}), 0x1005, 0x1015, 0x100f);
    /* bl; tst w0, #0xff; b.ne 24; bl; ldr x16, [x16, #8]; br x16; b 12 */
    static const uint32_t arm[] = {0x94000100, 0x72001c1f, 0x54000081, 0x94000100, 0xf9400610, 0xd61f0200, 0x17fffffd};
    check_branches(read_machine_code(&arena, (CodeBytes){EM_AARCH64, (const uint8_t *)arm, sizeof arm, 0x1000}), 0x1004,
                   0x1018, 0x1010);
    assert_int_equal(read_machine_code(&arena, (CodeBytes){EM_RISCV, x86, sizeof x86, 0}).count, 0);
    arena_free(&arena);
}

static bool spins(unsigned machine, const void *bytes, size_t size)
{
    return is_in_spin_loop((CodeBytes){machine, bytes, size, 0x1000}, 0x1000);
}

#define SPINS_ON_X86(...) spins(EM_X86_64, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define SPINS_ON_ARM(...) spins(EM_AARCH64, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static void spinning_is_told_from_short_loops_that_work(void **state)
{
    (void)state;
    assert_true(SPINS_ON_X86(0x8b, 0x07, 0x85, 0xc0, 0x74, 0xfa));              /* while (!*flag) */
    assert_true(SPINS_ON_X86(0xf3, 0x90, 0xff, 0xc9, 0x75, 0xfa));              /* while (--n) pause */
    assert_true(SPINS_ON_X86(0x89, 0xd0, 0x87, 0x07, 0x85, 0xc0, 0x75, 0xf8));  /* while (exchange(lock, 1)) */
    assert_false(SPINS_ON_X86(0x48, 0x8b, 0x3f, 0x48, 0x85, 0xff, 0x75, 0xf8)); /* while ((p = *p)) */
    assert_false(SPINS_ON_X86(0x8b, 0x04, 0x87, 0x85, 0xc0, 0x75, 0xf9));       /* while ((i = next[i])) */
    assert_false(SPINS_ON_X86(0x48, 0xff, 0xc7, 0x80, 0x3f, 0, 0x75, 0xf8));    /* while (*++text) */
    assert_false(SPINS_ON_X86(0x48, 0x8b, 0x07, 0x48, 0x8b, 0, 0x48, 0x89, 0x07, 0x48, 0x85, 0xc0, 0x75,
                              0xf2));                              /* while ((*p = **p)) */
    assert_true(SPINS_ON_ARM(0x88dffc01, 0x6b02003f, 0x54ffffcb)); /* while (load_acquire(count) < n) */
    assert_false(SPINS_ON_ARM(0xf9400000, 0xb5ffffe0));            /* while ((p = *p)) */
    assert_false(SPINS_ON_ARM(0x38401401, 0x35ffffe1));            /* while (*text++) */
}

static void keep_operation(const Operation *operation, void *last)
{
    *(Operation *)last = *operation;
}

static Operation operation_in(unsigned machine, const void *bytes, size_t size)
{
    Operation last = {0};
    read_operations((CodeBytes){machine, bytes, size, 0x1000}, keep_operation, &last);
    return last;
}

#define ON_X86(...) operation_in(EM_X86_64, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define ON_ARM(word) operation_in(EM_AARCH64, &(const uint32_t){word}, sizeof(uint32_t))

static uint64_t address_used_by(Operation operation)
{
    RegisterFile registers;
    for (uint64_t i = 0; i < MOST_REGISTERS; i++)
        registers.of[i] = 1000 * i;
    return operation.has_addressing ? address_from(operation.addressing, &registers, 0x500000) : UINT64_MAX;
}

static void operations_have_their_kind_and_address(void **state)
{
    (void)state;
    assert_int_equal(ON_X86(0xf2, 0x0f, 0x58, 0xc1).kind, OPERATION_SCALAR);       /* addsd xmm0, xmm1 */
    assert_int_equal(ON_X86(0xc5, 0xfd, 0x58, 0xc1).vector_bits, 256);             /* vaddpd ymm0, ymm0, ymm1 */
    assert_int_equal(ON_X86(0xf3, 0x0f, 0x58, 0x07).kind, OPERATION_SCALAR);       /* addss xmm0, [rdi] */
    assert_int_equal(ON_X86(0x0f, 0x28, 0xc1).vector_bits, 0);                     /* movaps xmm0, xmm1 */
    assert_int_equal(ON_X86(0xf2, 0x0f, 0x5e, 0x07).kind, OPERATION_DIVISION);     /* divsd xmm0, [rdi] */
    assert_int_equal(ON_X86(0xf0, 0x48, 0x0f, 0xb1, 0x3e).kind, OPERATION_LOCKED); /* lock cmpxchg [rsi], rdi */
    assert_int_equal(ON_X86(0x48, 0x8d, 0x47, 0x08).kind, OPERATION_OTHER);        /* lea rax, [rdi + 8] */
    assert_int_equal(address_used_by(ON_X86(0x4a, 0x89, 0x44, 0xcb, 0x10)),
                     1000 + 80000 + 16);                                            /* mov [rbx + r9*8 + 16], rax */
    assert_int_equal(address_used_by(ON_X86(0x8b, 0x05, 0x10, 0, 0, 0)), 0x501016); /* mov eax, [rip + 16] */
    assert_int_equal(address_used_by(ON_X86(0x8b, 0x04, 0x24)), UINT64_MAX);        /* mov eax, [rsp] */
    assert_true(ON_X86(0x0f, 0x11, 0x07).stores && !ON_X86(0x39, 0x07).stores);     /* movups and cmp at [rdi] */
    assert_true(ON_X86(0x8b, 0x00).changes_addressing);                             /* mov eax, [rax] */

    assert_int_equal(ON_ARM(0x1e612800).kind, OPERATION_SCALAR);         /* fadd d0, d0, d1 */
    assert_int_equal(ON_ARM(0x4e62cc20).kind, OPERATION_VECTOR);         /* fmla v0.2d, v1.2d, v2.2d */
    assert_int_equal(ON_ARM(0x1e611800).kind, OPERATION_DIVISION);       /* fdiv d0, d0, d1 */
    assert_int_equal(ON_ARM(0x885ffc20).kind, OPERATION_LOCKED);         /* ldaxr w0, [x1] */
    assert_int_equal(ON_ARM(0xc8e0fc61).kind, OPERATION_LOCKED);         /* casal x0, x1, [x3] */
    assert_int_equal(ON_ARM(0xd4000001).kind, OPERATION_SYSTEM_CALL);    /* svc 0 */
    assert_int_equal(address_used_by(ON_ARM(0xb8e00041)), 2000);         /* ldaddal w0, w1, [x2] */
    assert_int_equal(address_used_by(ON_ARM(0xfc627820)), 1000 + 16000); /* ldr d0, [x1, x2, lsl 3] */
    assert_int_equal(address_used_by(ON_ARM(0xf94007e0)), UINT64_MAX);   /* ldr x0, [sp, 8] */
    const Operation store = ON_ARM(0x3d800420);                          /* str q0, [x1, 16] */
    assert_true(store.stores && store.size == 16 && store.vector_bits == 128 && address_used_by(store) == 1016);
    assert_true(ON_ARM(0xf9400021).changes_addressing); /* ldr x1, [x1] */
}

static void the_tightest_quota_counts(void **state)
{
    (void)state;
    Interner interner = {0};
    scratch_file("proc/self/cgroup", "0::/job/step\n");
    scratch_file("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    assert_true(cpu_quota(&interner, scratch_folder()) == 0);
    scratch_file("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    assert_true(cpu_quota(&interner, scratch_folder()) == 2.5);
    scratch_file("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n");
    scratch_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    scratch_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    assert_true(cpu_quota(&interner, scratch_folder()) == 0.5);
    interner_free(&interner);
}

static void thinning_keeps_weight_mean_and_extreme(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        InstanceList list = {0};
        double weight = 0, sum = 0;
        for (uint32_t i = 0, count = 65 + random_below(500); i < count; i++) {
            const int64_t wait = i == 7 ? 1000000 : random_below(1000);
            PUSH(list, (WeightedInstance){.start = i,
                                          .sums.of[METRIC_region_wait] = (double)wait,
                                          .weight = i % 4 == 3 ? 1 : 1 + random_below(900)});
            weight += LAST(list).weight;
            sum += LAST(list).weight * (double)wait;
        }
        thin_instances(&list);
        const double whole = sum;
        bool has_extreme = false;
        EACH (kept, list) {
            weight -= kept->weight;
            sum -= kept->weight * kept->sums.of[METRIC_region_wait];
            has_extreme |= kept->start == 7 && kept->weight == 1;
        }
        assert_true(list.count <= 64 && has_extreme && fabs(weight) < 1e-6 && fabs(sum) < 0.02 * whole);
        RELEASE(list);
    }
}

/* A stray pointer in the program can write anything into the tables. */
static void damaged_tables_are_survived(void **state)
{
    (void)state;
    enum { SIZE = 24 * 1024, FIRST_ROW = 16 * 1024 };
    _Alignas(64) static char segment[SIZE];
    int nr_damaged = 0;
    for (int round = 0; round < 2000; round++) {
        memset(segment, 0, SIZE);
        ProcessRecord *record = (ProcessRecord *)segment;
        Row *row = (Row *)(segment + FIRST_ROW);
        atomic_store(&record->is_ready, true);
        atomic_store(&record->first_row, FIRST_ROW);
        *row = (Row){.key = {.team_size = 2, .width = 2, .kind = ROW_INTERVAL},
                     .nr_times = 2,
                     .reservoir = {.capacity = {2, 2, 4}}};
        row->next = round == 1 ? FIRST_ROW : 0;
        for (int i = 0; round > 1 && i < 4; i++)
            segment[i ? FIRST_ROW + random_below(sizeof *row) : 4 + random_below(200)] = (char)random_below(256);
        Arena arena = {0};
        RecordedProcess process;
        assert_true(read_segment(segment, SIZE, true, &arena, &process));
        assert_true(round > 1 || process.is_damaged == round);
        EACH (recorded, process.rows)
            assert_true(recorded->row->key.kind < NR_ROW_KINDS && recorded->row->key.width > 0);
        nr_damaged += process.is_damaged;
        arena_free(&arena);
    }
    assert_true(nr_damaged > 200);
}

int test_recording(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_become_names),
        cmocka_unit_test(branches_are_followed),
        cmocka_unit_test(the_tightest_quota_counts),
        cmocka_unit_test(thinning_keeps_weight_mean_and_extreme),
        cmocka_unit_test(damaged_tables_are_survived),
        cmocka_unit_test(spinning_is_told_from_short_loops_that_work),
        cmocka_unit_test(operations_have_their_kind_and_address),
    };
    return cmocka_run_group_tests_name("recording", tests, NULL, NULL);
}
