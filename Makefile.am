ACLOCAL_AMFLAGS = -I build-aux/m4

propertiesdir = $(pkgdatadir)/properties
pkgconfigdir = $(libdir)/pkgconfig

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(ENGINE_CFLAGS) $(DW_CFLAGS) $(HWLOC_CFLAGS) $(PAPI_CFLAGS) \
    $(OTF2_CFLAGS) $(EDIT_CFLAGS) $(CMOCKA_CFLAGS)
STRICT_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
AM_CFLAGS = $(STRICT_CFLAGS) $(SANITIZERS)
AM_YFLAGS = -d -Wall

# The language and the engine. The command links this in, so that it runs from any folder.
noinst_LTLIBRARIES = libengine.la librecord.la libprobe.la
libengine_la_SOURCES = \
    base/diagnostics.c base/diagnostics.h base/encoding.c base/encoding.h base/files.c base/files.h base/hash.c \
    base/hash.h base/intern.c base/intern.h base/json.c base/json.h base/memory.c base/memory.h base/number.c \
    base/number.h base/source.c base/source.h base/style.h base/text.c base/text.h base/vector.c base/vector.h \
    base/xml_writer.c base/xml_writer.h asl/builtins.c asl/builtins.h asl/check.h asl/check_call.c asl/check_expr.c \
    asl/check_pattern.c asl/check_property.c asl/check_test.c asl/declare.c asl/index_keys.c asl/keywords.c \
    asl/lexer.l asl/limits.h asl/parse.c asl/parse.h asl/parser.y asl/scope.c asl/spec.c asl/spec.h asl/syntax.c \
    asl/syntax.h asl/syntax_error.c asl/types.c asl/types.h engine/api/analysis.c engine/api/analysis.h \
    engine/api/completion.c engine/api/review.c engine/api/workbench.c engine/eval/batch.c engine/eval/binding.c \
    engine/eval/binding.h engine/eval/describe.c engine/eval/describe.h engine/eval/evaluator.c \
    engine/eval/evaluator.h engine/eval/functions.c engine/eval/hotspots.c engine/eval/hotspots.h engine/eval/index.c \
    engine/eval/merge.c engine/eval/operators.c engine/eval/patterns.c engine/eval/plan.c engine/eval/plan.h \
    engine/eval/ranking.c engine/eval/ranking.h engine/eval/run_test.c engine/eval/run_test.h engine/eval/screening.c \
    engine/eval/screening.h engine/eval/selection.c engine/eval/selection.h engine/eval/statistics.c \
    engine/eval/statistics.h engine/eval/test_data.c engine/eval/visit.c engine/import/call_tree.c \
    engine/import/call_tree.h engine/import/cube.c engine/import/cube.h engine/import/cube_anchor.c \
    engine/import/cube_archive.c engine/import/cube_values.c engine/import/experiment.c engine/import/import.c \
    engine/import/import.h engine/import/input.c engine/import/ompp.c engine/import/own_trace.h \
    engine/import/placing.c engine/import/placing.h engine/import/readers.h engine/import/scorep_timers.c \
    engine/import/scorep_timers.h engine/import/summaries.c engine/import/summaries.h engine/import/tau.c \
    engine/import/tau_timers.c engine/import/tau_timers.h engine/import/trace/barriers.c engine/import/trace/causes.c \
    engine/import/trace/cells.c engine/import/trace/clocks.c engine/import/trace/figures.c \
    engine/import/trace/instances.c engine/import/trace/matching.c engine/import/trace/mpi_waits.c \
    engine/import/trace/narrow_teams.c engine/import/trace/objects.c engine/import/trace/teams.c \
    engine/import/trace/thread_waits.c engine/import/trace/trace.c engine/import/trace/trace.h \
    engine/profile/builder.c engine/profile/builder.h engine/profile/complete.c engine/profile/profile_xml.h \
    engine/profile/ids.c engine/profile/ids.h engine/profile/read_xml.c engine/profile/regions.c \
    engine/profile/scalar.c engine/profile/source_paths.c engine/profile/source_paths.h engine/profile/store.c \
    engine/profile/store.h engine/profile/value.c engine/profile/value.h engine/profile/write_xml.c \
    engine/report/annotations.c engine/report/answer.c engine/report/answer.h engine/report/catalogue.c \
    engine/report/catalogue.h engine/report/explain.c engine/report/explain.h engine/report/grid.c \
    engine/report/grid.h engine/report/html.c engine/report/json.c engine/report/json.h engine/report/markdown.c \
    engine/report/perfetto.c engine/report/places.c engine/report/places.h engine/report/region_tree.c \
    engine/report/region_tree.h engine/report/report.c engine/report/report.h engine/report/sarif.c \
    engine/report/scaling.c engine/report/scaling.h engine/report/show.c engine/report/show.h \
    engine/report/show_code.c engine/report/show_counters.c engine/report/show_files.c engine/report/show_memory.c \
    engine/report/show_mpi.c engine/report/show_parts.c engine/report/show_parts.h engine/report/show_threads.c \
    engine/report/text.c engine/report/thread_bars.c engine/report/thread_bars.h engine/report/thread_times.c \
    engine/report/thread_times.h engine/report/timeline.c engine/report/timeline.h engine/report/visits.c \
    engine/report/visits.h engine/report/wording.c engine/report/wording.h engine/report/xml.c \
    engine/review/comparison.c engine/review/comparison.h engine/review/gate.c engine/review/gate.h \
    engine/review/significance.c engine/review/significance.h engine/review/waivers.c engine/review/waivers.h
if HAVE_OTF2
libengine_la_SOURCES += \
    engine/import/trace/otf2.h engine/import/trace/otf2_definitions.c engine/import/trace/otf2_events.c \
    engine/import/trace/otf2_events.h engine/import/trace/otf2_mpi_events.c engine/import/trace/otf2_regions.c
endif
libengine_la_LIBADD = $(ENGINE_LIBS) $(OTF2_LIBS) -lm -lpthread
BUILT_SOURCES = asl/parser.h

# The HTML report's template, style and script go into the library as arrays of bytes.
PAGE_FILES = engine/report/html/page.html engine/report/html/page.css engine/report/html/page.js
BUILT_SOURCES += page_files.h
page_files.h: $(PAGE_FILES)
	$(AM_V_GEN)for kind in html css js; do echo "static const unsigned char PAGE_$$kind[] = {"; \
	    od -An -v -tu1 $(srcdir)/engine/report/html/page.$$kind | sed 's/[0-9][0-9]*/&,/g'; echo "0};"; done >$@

lib_LTLIBRARIES = libaslcheck.la
libaslcheck_la_SOURCES =
libaslcheck_la_LIBADD = libengine.la
libaslcheck_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^aslcheck_'
pkginclude_HEADERS = include/aslcheck/aslcheck.h include/aslcheck/regions.h include/aslcheck/regions.f90
pkgconfig_DATA = aslcheck.pc

librecord_la_SOURCES = \
    collector/kernel_events.h collector/mpi_events.h collector/papi_library.h collector/tables.h \
    collector/trace_events.h collector/record/annotation_figures.c collector/record/branches.c \
    collector/record/branches.h collector/record/construct_names.c collector/record/constructs.c \
    collector/record/constructs.h collector/record/counter_choice.c collector/record/counter_choice.h \
    collector/record/counter_figures.c collector/record/debug_info.c collector/record/debug_info.h \
    collector/record/directives.c collector/record/directives.h collector/record/directives_c.c \
    collector/record/directives_fortran.c collector/record/experiment.c collector/record/experiment.h \
    collector/record/file_figures.c collector/record/function_names.c collector/record/function_names.h \
    collector/record/gaps.c collector/record/gaps.h collector/record/launch.c collector/record/launch.h \
    collector/record/ledger.c collector/record/ledger.h collector/record/machine.c collector/record/machine.h \
    collector/record/memory_figures.c collector/record/mpi_figures.c collector/record/mpi_figures.h \
    collector/record/mpi_waiting.c collector/record/mpi_waiting.h collector/record/one_rank.c \
    collector/record/one_rank.h collector/record/placement.c collector/record/placement.h \
    collector/record/profile_file.c collector/record/profile_file.h collector/record/rank_files.c \
    collector/record/rank_files.h collector/record/record.c collector/record/record.h \
    collector/record/sample_figures.c collector/record/scribe.c collector/record/scribe.h \
    collector/record/shared_tables.c collector/record/shared_tables.h collector/record/symbols.c \
    collector/record/symbols.h collector/record/thinning.c collector/record/timeline.c collector/record/timeline.h \
    collector/record/topology.c collector/record/topology.h collector/record/trace/archive.h \
    collector/record/trace/folder.c collector/record/trace/folder.h collector/record/user_code.c \
    collector/record/user_code.h collector/record/variable_names.c collector/record/variable_names.h
if HAVE_OTF2
librecord_la_SOURCES += \
    collector/record/trace/archive.c collector/record/trace/definitions.c collector/record/trace/messages.c \
    collector/record/trace/survey.c collector/record/trace/visits.c collector/record/trace/writer.h
endif
librecord_la_LIBADD = $(DW_LIBS) $(HWLOC_LIBS) $(DEMANGLE_LIBS) -ldl

# The probe runs in the user's process: libc only, hidden symbols, no sanitizer, and unwinding through it works.
PROBE_CPPFLAGS = -D_GNU_SOURCE -U_FORTIFY_SOURCE $(OMPT_CPPFLAGS) $(PAPI_CFLAGS)
PROBE_CFLAGS = $(STRICT_CFLAGS) $(PROBE_TUNING) -fno-plt -fvisibility=hidden -fasynchronous-unwind-tables
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,-z,defs -Wl,-z,now
libprobe_la_SOURCES = \
    collector/probe/annotations.c collector/probe/annotations.h collector/probe/brief_stretches.c \
    collector/probe/brief_stretches.h collector/probe/cpu_time.c collector/probe/cpu_time.h collector/probe/events.h \
    collector/probe/frames.c collector/probe/frames.h collector/probe/function_hooks.c collector/probe/gomp.h \
    collector/probe/gomp_mutexes.c collector/probe/gomp_tasks.c collector/probe/gomp_teams.c \
    collector/probe/gomp_worksharing.c collector/probe/index.c collector/probe/index.h collector/probe/io.c \
    collector/probe/io.h collector/probe/io_calls.c collector/probe/kmp.c collector/probe/lifetime.c \
    collector/probe/lock_routines.c collector/probe/machine_context.h collector/probe/modules.c \
    collector/probe/modules.h collector/probe/mpi_calls.c collector/probe/mpi_loading.c collector/probe/mpi_loading.h \
    collector/probe/mutexes.c collector/probe/names.c collector/probe/names.h collector/probe/next.c \
    collector/probe/next.h collector/probe/observers.c collector/probe/observers.h collector/probe/perf_ring.c \
    collector/probe/perf_ring.h collector/probe/pomp2.c collector/probe/pomp2_region.c collector/probe/pomp2_region.h \
    collector/probe/probe.h collector/probe/process.c collector/probe/process.h collector/probe/rows.c \
    collector/probe/rows.h collector/probe/runtime.c collector/probe/runtime.h collector/probe/sampler.c \
    collector/probe/sampler.h collector/probe/scopes.c collector/probe/scopes.h collector/probe/serial.c \
    collector/probe/serial.h collector/probe/settle.c collector/probe/settle.h collector/probe/shortcuts.c \
    collector/probe/state.h collector/probe/stdio_hooks.c collector/probe/tallies.c collector/probe/tallies.h \
    collector/probe/tasks.c collector/probe/team.c collector/probe/team.h collector/probe/thread.c \
    collector/probe/thread.h collector/probe/tracing.c collector/probe/tracing.h collector/probe/worksharing.c
if HAVE_OMPT
libprobe_la_SOURCES += collector/probe/ompt.c collector/probe/ompt_guest.c collector/probe/ompt_guest.h
endif
if HAVE_PAPI
libprobe_la_SOURCES += collector/probe/counters.c
endif
libprobe_la_CPPFLAGS = $(PROBE_CPPFLAGS)
libprobe_la_CFLAGS = $(PROBE_CFLAGS)
libprobe_la_LIBADD = -ldl -lpthread -lrt

pkglib_LTLIBRARIES = libaslcheck-probe.la libaslcheck-hooks.la libaslcheck-mpi.la
libaslcheck_probe_la_SOURCES =
libaslcheck_probe_la_CFLAGS = $(PROBE_CFLAGS)
libaslcheck_probe_la_LDFLAGS = $(MODULE_LDFLAGS)
libaslcheck_probe_la_LIBADD = libprobe.la

# It has the plain probe's name, and so stands in for that in a program that is linked with it.
memorydir = $(pkglibdir)/memory
memory_LTLIBRARIES = collector/memory/libaslcheck-probe.la
collector_memory_libaslcheck_probe_la_SOURCES = \
    collector/memory/block.h collector/memory/blocks.c collector/memory/exact.c collector/memory/faults.c \
    collector/memory/first_touch.c collector/memory/globals.c collector/memory/heap.c collector/memory/memory.h \
    collector/memory/method.c collector/memory/nodes.c collector/memory/pages.c collector/memory/shadow.c \
    collector/memory/shadow.h collector/memory/system_calls.c collector/memory/variables.c collector/memory/windows.c
collector_memory_libaslcheck_probe_la_CPPFLAGS = $(PROBE_CPPFLAGS)
collector_memory_libaslcheck_probe_la_CFLAGS = $(PROBE_CFLAGS)
collector_memory_libaslcheck_probe_la_LDFLAGS = $(MODULE_LDFLAGS)
collector_memory_libaslcheck_probe_la_LIBADD = libprobe.la

# Preloaded beside the probe, into MPI programs only.
libaslcheck_mpi_la_SOURCES = \
    collector/mpi/arguments.c collector/mpi/arguments.h collector/mpi/communicators.c collector/mpi/communicators.h \
    collector/mpi/functions.h collector/mpi/library.c collector/mpi/library.h collector/mpi/requests.c \
    collector/mpi/requests.h collector/mpi/tracing.c collector/mpi/tracing.h collector/mpi/wrappers.c
libaslcheck_mpi_la_CPPFLAGS = $(PROBE_CPPFLAGS)
libaslcheck_mpi_la_CFLAGS = $(PROBE_CFLAGS)
libaslcheck_mpi_la_LDFLAGS = $(MODULE_LDFLAGS)
libaslcheck_mpi_la_LIBADD = -ldl -lpthread

# What "aslcheck instrument" links a program with.
libaslcheck_hooks_la_SOURCES = \
    collector/hooks/access_hook.h collector/hooks/access_hooks.c
libaslcheck_hooks_la_CPPFLAGS = $(PROBE_CPPFLAGS)
libaslcheck_hooks_la_CFLAGS = $(STRICT_CFLAGS)
libaslcheck_hooks_la_LDFLAGS = $(MODULE_LDFLAGS)
specsdir = $(pkglibdir)
dist_specs_DATA = collector/hooks/gcc.specs

# The probe for static executables: one object, whose own names cannot clash with the program's.
LINKED_IN_FILES = \
    collector/probe/annotations.c collector/probe/brief_stretches.c collector/probe/cpu_time.c \
    collector/probe/frames.c collector/probe/function_hooks.c collector/probe/index.c collector/probe/lifetime.c \
    collector/probe/linked_in.c collector/probe/lock_routines.c collector/probe/modules.c collector/probe/mutexes.c \
    collector/probe/names.c collector/probe/observers.c collector/probe/perf_ring.c collector/probe/pomp2.c \
    collector/probe/pomp2_region.c collector/probe/process.c collector/probe/rows.c collector/probe/sampler.c \
    collector/probe/scopes.c collector/probe/serial.c collector/probe/settle.c collector/probe/shortcuts.c \
    collector/probe/tallies.c collector/probe/tasks.c collector/probe/team.c collector/probe/thread.c \
    collector/probe/tracing.c collector/probe/worksharing.c
specs_DATA = linked-in-probe.o
linked-in-probe.o: $(LINKED_IN_FILES) libprobe.la
	$(AM_V_GEN)$(CC) -I$(srcdir) $(PROBE_CPPFLAGS) -DLINKED_IN $(PROBE_CFLAGS) -O2 -fPIC -r -nostdlib \
	    $$(for file in $(LINKED_IN_FILES); do echo $(srcdir)/$$file; done) -o $@.part && \
	    $(OBJCOPY) --localize-hidden --rename-section .text=aslcheck_probe $@.part $@ && rm $@.part

bin_PROGRAMS = aslcheck
aslcheck_SOURCES = \
    cli/cli.h cli/convert.c cli/explain.c cli/installation.c cli/instrument.c cli/line_editor.c cli/line_editor.h \
    cli/list.c cli/main.c cli/options.c cli/query.c cli/rank.c cli/record.c cli/run.c cli/setup.c cli/show.c \
    cli/terminal.c cli/test.c
aslcheck_LDADD = librecord.la libengine.la $(EDIT_LIBS)

dist_properties_DATA = \
    properties/accounting.asl properties/all.asl properties/counters.asl properties/grain.asl properties/imbalance.asl \
    properties/io.asl properties/launch.asl properties/locks.asl properties/memory.asl properties/metrics.asl \
    properties/model.asl properties/mpi.asl properties/notes.asl properties/openmp.asl properties/patterns.asl \
    properties/prelude.asl properties/review.asl properties/scaling.asl properties/serial.asl properties/sharing.asl \
    properties/tasks.asl

# These depend on make's variables, so configure cannot put them into config.h.
BUILT_SOURCES += folders.h
CLEANFILES = aslcheck.1 folders.h page_files.h linked-in-probe.o
folders.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' BINARY_FOLDER '$(bindir)' SHIPPED_FOLDER '$(propertiesdir)' \
	    PROBE_FOLDER '$(pkglibdir)' SOURCE_FOLDER '$(srcdir)' >$@

schemasdir = $(pkgdatadir)/schemas
dist_schemas_DATA = schemas/profile.xsd schemas/report.xsd
man1_MANS = aslcheck.1
aslcheck.1: cli/man_page.sh aslcheck$(EXEEXT)
	$(AM_V_GEN)sh $(srcdir)/cli/man_page.sh ./aslcheck '$(docdir)' >$@.part && mv $@.part $@
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
    docs/accounting.md docs/accuracy.md docs/architecture.md docs/catalogue.md docs/code.md docs/counters.md \
    docs/guide.md docs/importing.md docs/language.md docs/library.md docs/memory.md docs/model.md docs/mpi.md \
    docs/profile-format.md docs/recording.md docs/report.png docs/reports.md docs/review.md docs/speed.md \
    docs/traces.md docs/tutorial.md
examplesdir = $(docdir)/examples
dist_examples_DATA = \
    examples/heat.c examples/heat_fixed.c examples/histogram.c examples/histogram_fixed.c examples/queens.c \
    examples/queens_fixed.c examples/ring.c examples/ring_fixed.c examples/rows.c examples/rows_fixed.c \
    examples/triangular.c examples/triangular.xml examples/triangular_fixed.c
hpfdir = $(examplesdir)/hpf
dist_hpf_DATA = examples/hpf/hpf.asl examples/hpf/timings.csv examples/hpf/to_profile.py
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/aslcheck
editorsdir = $(pkgdatadir)/editors
dist_editors_DATA = editors/asl.vim editors/asl.tmLanguage.json

EXTRA_DIST = \
    $(PAGE_FILES) collector/probe/linked_in.c LICENSE dev bench tests/end_to_end tests/language tests/programs \
    tests/frozen tests/replay/capture.py tests/replay/captures tests/fuzz/run.py tests/numa_guest.sh tests/thread_sanitizer.sh cli/man_page.sh

check_PROGRAMS = tests/replay/replay
tests_replay_replay_SOURCES = tests/replay/replay.c $(CONVERSION)
CONVERSION = tests/replay/conversion.c tests/replay/conversion.h
if HAVE_CMOCKA
UNIT_TESTS = tests/units
check_PROGRAMS += $(UNIT_TESTS)
endif
tests_units_SOURCES = \
    tests/unit/base.c tests/unit/directives.c tests/unit/evaluation.c tests/unit/library.c tests/unit/planning.c \
    tests/unit/profile.c tests/unit/recording.c tests/unit/review.c tests/unit/units.c tests/unit/units.h
tests_units_LDADD = librecord.la libengine.la $(CMOCKA_LIBS)

# For "dev fuzz", which configures with clang.
EXTRA_PROGRAMS = tests/fuzz/asl tests/fuzz/profile tests/fuzz/tables
HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h
tests_fuzz_asl_SOURCES = tests/fuzz/asl.c $(HARNESS)
tests_fuzz_profile_SOURCES = tests/fuzz/profile.c $(HARNESS)
tests_fuzz_tables_SOURCES = tests/fuzz/tables.c $(HARNESS) $(CONVERSION)
LDADD = librecord.la libengine.la
fuzzers: $(BUILT_SOURCES)
	$(MAKE) LDFLAGS=-XCClinker\ -fsanitize=fuzzer $(EXTRA_PROGRAMS)

check-local: $(check_PROGRAMS) aslcheck$(EXEEXT) $(pkglib_LTLIBRARIES) $(memory_LTLIBRARIES) linked-in-probe.o
	@test -n '$(UNIT_TESTS)' || { echo 'skipped the unit tests: they need cmocka'; test "$$ASLCHECK_STRICT_TESTS" != 1; }
	for program in $(UNIT_TESTS); do ./$$program $(srcdir) || exit 1; done
	./aslcheck test $(srcdir)/properties/all.asl $(srcdir)/tests/language/*.asl
	MAKE='$(MAKE)' SANITIZERS='$(SANITIZERS)' python3 -B $(srcdir)/tests/end_to_end/run.py . $(TEST_PATTERNS)

print-lint-flags:
	@echo $(AM_CPPFLAGS) $(OMPT_CPPFLAGS) -std=c11 -Wall
.PHONY: fuzzers print-lint-flags
