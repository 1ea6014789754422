ACLOCAL_AMFLAGS = -I build-aux/m4

propertiesdir = $(pkgdatadir)/properties
pkgconfigdir = $(libdir)/pkgconfig

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(ENGINE_CFLAGS) $(DW_CFLAGS) $(CAPSTONE_CFLAGS) $(HWLOC_CFLAGS) $(PAPI_CFLAGS) \
    $(OTF2_CFLAGS) $(EDIT_CFLAGS) $(CMOCKA_CFLAGS)
STRICT_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
AM_CFLAGS = $(STRICT_CFLAGS) $(SANITIZERS)
AM_YFLAGS = -d -Wall

# The language and the engine. The command links this in, so that it runs from any folder.
noinst_LTLIBRARIES = libengine.la librecord.la libtuning.la libprobe.la
libengine_la_SOURCES = \
    base/diagnostics.c base/diagnostics.h base/files.c base/files.h base/hash.c base/hash.h base/intern.c \
    base/intern.h base/json.c base/json.h base/memory.c base/memory.h base/number.c base/number.h base/source.c \
    base/source.h base/style.h base/text.c base/text.h base/vector.c base/vector.h base/xml_writer.c base/xml_writer.h \
    asl/builtins.c asl/builtins.h asl/check.h asl/check_call.c asl/check_expr.c asl/check_pattern.c \
    asl/check_values.c asl/editing/completion.c asl/editing/completion.h asl/editing/format.c asl/editing/format.h \
    asl/editing/meaning.c asl/editing/meaning.h base/table_file.c base/table_file.h engine/experiments/figures.c \
    engine/experiments/figures.h engine/accounting/traffic.c engine/accounting/traffic.h \
    engine/report/views/traffic_matrix.c engine/report/views/traffic_matrix.h \
    asl/check_property.c asl/check_test.c asl/declare.c asl/index_keys.c asl/keywords.c asl/lexer.l asl/limits.h \
    asl/parse.c asl/parse.h asl/parser.y asl/scope.c asl/spec.c asl/spec.h asl/syntax.c asl/syntax.h \
    asl/syntax_error.c asl/types.c asl/types.h engine/accounting/accounts.c engine/accounting/accounts.h \
    engine/accounting/contexts.c engine/accounting/contexts.h engine/profile/call_nodes.c engine/profile/call_nodes.h \
    engine/attribution/callers.c engine/attribution/callers.h engine/attribution/function_basis.c engine/attribution/function_basis.h \
    engine/import/stacks.c engine/import/stacks.h engine/report/views/call_trees.c engine/report/views/call_trees.h \
    engine/experiments/needs.c engine/experiments/needs.h engine/experiments/real_loss.c engine/experiments/real_loss.h \
    engine/report/views/loops.c engine/report/views/loops.h engine/report/show/calls.c engine/report/show/roles.c engine/report/show/pprof.c \
    engine/accounting/instances.c engine/accounting/instances.h engine/accounting/sums.c engine/accounting/sums.h \
    engine/accounting/times.h engine/accounting/waiting.h engine/api/analysis.c engine/api/analysis.h \
    engine/api/query.c engine/api/review.c engine/api/workbench.c engine/eval/batch.c engine/eval/binding.c \
    engine/eval/binding.h engine/eval/describe.c engine/eval/describe.h engine/eval/evaluator.c \
    engine/eval/evaluator.h engine/eval/functions.c engine/eval/gathering.c engine/eval/gathering.h \
    engine/eval/tally.h engine/attribution/hotspots.c engine/attribution/hotspots.h engine/eval/index.c \
    engine/eval/merge.c engine/eval/operators.c engine/eval/patterns.c engine/eval/plan.c engine/eval/plan.h \
    engine/eval/ranking.c engine/eval/ranking.h engine/eval/run_test.c engine/eval/run_test.h engine/eval/screening.c \
    engine/eval/constants.c engine/eval/constants.h \
    engine/eval/screening.h engine/eval/selection.c engine/eval/selection.h engine/eval/statistics.c \
    engine/eval/statistics.h engine/eval/test_data.c engine/eval/visit.c engine/import/call_tree.c \
    engine/import/call_tree.h engine/import/experiment.c engine/import/import.c engine/import/import.h \
    engine/import/input.c engine/import/own_trace.h engine/import/placing.c engine/import/placing.h \
    engine/import/readers.h engine/import/scorep_timers.c engine/import/scorep_timers.h engine/import/summaries.c \
    engine/import/summaries.h engine/model/model.c engine/model/model.h engine/profile/builder.c \
    engine/profile/builder.h engine/profile/complete.c engine/profile/ids.c engine/profile/ids.h \
    engine/profile/profile_xml.h engine/profile/read_xml.c engine/profile/regions.c engine/profile/scalar.c \
    engine/profile/source_paths.c engine/profile/source_paths.h engine/profile/store.c engine/profile/store.h \
    engine/profile/value.c engine/profile/value.h engine/profile/write_xml.c engine/report/answer.c \
    engine/report/answer.h engine/report/catalogue.c engine/report/catalogue.h engine/report/explain.c \
    engine/report/explain.h engine/report/grid.c engine/report/grid.h engine/report/places.c engine/report/places.h \
    engine/report/report.h engine/report/wording.c engine/report/wording.h engine/review/comparison.c \
    engine/review/comparison.h engine/review/gate.c engine/review/gate.h engine/review/significance.c \
    engine/review/significance.h engine/experiments/forecast.c engine/experiments/forecast.h engine/report/forecast_table.c \
    engine/report/forecast_table.h engine/history/history.c engine/history/history.h engine/history/history_report.c engine/history/history_report.h \
    engine/history/shifts.c engine/history/shifts.h engine/report/formats/page.c engine/report/formats/page.h \
    engine/report/review_wording.c engine/report/review_wording.h engine/review/counterparts.c engine/review/counterparts.h \
    engine/review/rules.c engine/review/rules.h engine/review/time_changes.c engine/review/time_changes.h \
    engine/review/verdict.c engine/review/verdict.h engine/review/workloads.c engine/review/workloads.h \
    engine/review/pairs.c engine/review/pairs.h \
    engine/report/markdown_text.c engine/report/markdown_text.h \
    engine/review/waivers.c engine/review/waivers.h engine/trace/barriers.c \
    engine/trace/causes.c engine/trace/cells.c engine/trace/clocks.c engine/trace/figures.c engine/trace/instances.c \
    engine/trace/matching.c engine/trace/mpi_waits.c engine/trace/narrow_teams.c engine/trace/objects.c \
    engine/trace/teams.c engine/trace/thread_waits.c engine/trace/trace.c engine/trace/trace.h \
    engine/import/cube/anchor.c engine/import/cube/archive.c engine/import/cube/cube.c engine/import/cube/cube.h \
    engine/import/cube/values.c engine/import/ompp/ompp.c engine/import/tau/tau.c engine/import/tau/timers.c \
    engine/import/tau/timers.h engine/report/formats/annotations.c engine/report/formats/formats.c \
    engine/report/formats/html.c engine/report/formats/json.c engine/report/formats/json.h \
    engine/report/formats/markdown.c engine/report/formats/perfetto.c engine/report/formats/sarif.c \
    engine/report/formats/text.c engine/report/formats/xml.c engine/report/show/code.c engine/report/show/counters.c \
    engine/report/show/files.c engine/report/show/memory.c engine/report/show/mpi.c engine/report/show/parts.c \
    engine/report/show/parts.h engine/report/show/show.c engine/report/show/show.h engine/report/show/threads.c \
    engine/report/views/region_tree.c engine/report/views/region_tree.h engine/report/views/scaling.c \
    engine/report/views/scaling.h engine/report/views/thread_bars.c engine/report/views/thread_bars.h \
    engine/report/views/thread_times.c engine/report/views/thread_times.h engine/report/views/timeline.c \
    engine/report/views/timeline.h engine/report/views/visits.c engine/report/views/visits.h
if HAVE_OTF2
libengine_la_SOURCES += \
    engine/trace/otf2.h engine/trace/otf2_definitions.c engine/trace/otf2_events.c engine/trace/otf2_events.h \
    engine/trace/otf2_mpi_events.c engine/trace/otf2_regions.c
endif
libengine_la_LIBADD = $(ENGINE_LIBS) $(OTF2_LIBS) -lm -lpthread
BUILT_SOURCES = asl/parser.h

# What follows from the model: the lists behind the C ids, and the profile's schemas.
MODEL_READERS = engine/model/read_model.awk engine/model/model_lists.awk engine/model/profile_schema.awk
MODEL = $(srcdir)/properties/model.asl
READ_MODEL = $(AWK) -f $(srcdir)/engine/model/read_model.awk
BUILT_SOURCES += model_lists.h
model_lists.h: $(MODEL) $(MODEL_READERS)
	$(AM_V_GEN)$(READ_MODEL) -f $(srcdir)/engine/model/model_lists.awk $(MODEL) >$@.part && mv $@.part $@
profile.xsd: $(MODEL) $(MODEL_READERS)
	$(AM_V_GEN)$(READ_MODEL) -f $(srcdir)/engine/model/profile_schema.awk $(MODEL) >$@.part && mv $@.part $@
profile-extended.xsd: $(MODEL) $(MODEL_READERS)
	$(AM_V_GEN)$(READ_MODEL) -f $(srcdir)/engine/model/profile_schema.awk -v is_extended=1 $(MODEL) >$@.part && mv $@.part $@

# The HTML report's template, style and script go into the library as arrays of bytes.
HTML = engine/report/formats/html
PAGE_FILES = $(HTML)/page.html $(HTML)/page.css $(HTML)/drawing.js $(HTML)/report.js $(HTML)/history.js
BUILT_SOURCES += page_files.h
page_files.h: $(PAGE_FILES)
	$(AM_V_GEN)for file in $(PAGE_FILES); do echo "static const unsigned char $$(basename $$file | tr . _)[] = {"; \
	    od -An -v -tu1 $(srcdir)/$$file | sed 's/[0-9][0-9]*/&,/g'; echo "0};"; done >$@

lib_LTLIBRARIES = libaslcheck.la
libaslcheck_la_SOURCES =
libaslcheck_la_LIBADD = libengine.la
libaslcheck_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^aslcheck_'
pkginclude_HEADERS = include/aslcheck/aslcheck.h include/aslcheck/regions.h include/aslcheck/regions.f90
pkgconfig_DATA = aslcheck.pc

librecord_la_SOURCES = \
    collector/arch/arch.h collector/arch/aarch64/cpu.h collector/arch/generic/cpu.h collector/arch/instructions.c \
    collector/arch/instructions.h collector/arch/spin_loops.c collector/arch/spin_loops.h \
    collector/arch/code_bytes.h collector/arch/decoder.c collector/arch/decoder.h collector/arch/operations.c collector/arch/operations.h \
    collector/arch/x86_64/cpu.h collector/tables/clock.h collector/tables/layout.h \
    collector/tables/trace_events.h collector/counters/kernel_events.h collector/counters/papi_library.h \
    collector/recording/network.c collector/recording/network.h collector/recording/prediction.c \
    collector/recording/prediction.h collector/convert/modelled_run.c collector/convert/modelled_run.h collector/recording/recording.h \
    collector/recording/run.c collector/recording/run.h collector/symbols/debug_info.c collector/symbols/debug_info.h \
    collector/symbols/compile_units.c collector/symbols/compile_units.h \
    collector/symbols/control_flow.c collector/symbols/control_flow.h \
    collector/symbols/tail_calls.c collector/symbols/tail_calls.h \
    collector/symbols/executables.c collector/symbols/executables.h collector/symbols/extents.c \
    collector/symbols/extents.h collector/convert/why_nothing.c collector/convert/why_nothing.h \
    collector/launch/one_run.c collector/launch/one_run.h \
    collector/recording/stacks.c collector/recording/stacks.h collector/tables/stack_channel.h \
    collector/stacks/address_space.c collector/stacks/address_space.h collector/stacks/call_table.c \
    collector/stacks/call_table.h collector/stacks/channel_reader.c collector/stacks/channel_reader.h \
    collector/stacks/images.c collector/stacks/images.h collector/stacks/stack_collector.c \
    collector/stacks/stack_collector.h collector/stacks/unwind.c collector/stacks/unwind.h \
    collector/recording/members.c collector/constructs/thread_places.c \
    collector/constructs/thread_places.h collector/convert/thread_rows.c \
    collector/convert/code/stack_figures.c collector/symbols/unwind_bounds.c collector/symbols/unwind_bounds.h \
    collector/symbols/function_names.c collector/symbols/function_names.h collector/symbols/location.h \
    collector/symbols/symbol_table.c collector/symbols/symbol_table.h collector/symbols/symbols.c collector/symbols/symbols.h collector/constructs/construct_names.c \
    collector/constructs/constructs.c collector/constructs/constructs.h collector/constructs/directives.c \
    collector/constructs/directives.h collector/constructs/directives_c.c collector/constructs/directives_fortran.c \
    collector/constructs/placement.c collector/constructs/placement.h \
    collector/constructs/conditionals.c \
    collector/constructs/loop_facts.c collector/constructs/loop_facts.h \
    collector/constructs/row_samples.c collector/constructs/row_samples.h \
    collector/constructs/serial_places.c collector/constructs/serial_places.h \
    collector/constructs/counted_loops.c collector/constructs/counted_loops.h \
    collector/constructs/tokens.c collector/constructs/tokens.h collector/constructs/source_words.c collector/constructs/source_words.h \
    collector/constructs/work_holders.c collector/constructs/work_holders.h collector/convert/annotation_figures.c \
    collector/convert/conversion.c collector/convert/conversion.h collector/convert/counter_figures.c \
    collector/convert/disturbance.c collector/convert/disturbance.h \
    collector/convert/experiment.c collector/convert/experiment.h collector/convert/file_figures.c \
    collector/convert/gaps.c collector/convert/memory_figures.c collector/convert/mpi_figures.c \
    collector/convert/mpi_waiting.c collector/convert/mpi_waiting.h collector/convert/profile_file.c \
    collector/convert/profile_file.h collector/convert/rows.c collector/convert/code/sample_figures.c \
    collector/convert/code/hot_loops.c collector/convert/code/hot_loops.h collector/convert/kernel_figures.c \
    collector/convert/code/library_calls.c collector/convert/code/library_calls.h collector/convert/code/sampled_accesses.c \
    collector/convert/code/sampled_accesses.h collector/convert/code/sampled_code.c collector/convert/code/sampled_code.h \
    collector/convert/code/slow_code.c collector/convert/code/slow_code.h \
    collector/convert/timeline.c collector/convert/timeline.h collector/convert/user_code.c \
    collector/convert/user_code.h collector/convert/variable_names.c collector/launch/counter_choice.c \
    collector/launch/counter_choice.h collector/launch/launch.c collector/launch/launch.h collector/launch/machine.c \
    collector/launch/clock.c collector/launch/clock.h collector/launch/sweep.c collector/launch/sweep.h \
    collector/launch/machine.h collector/launch/one_rank.c collector/launch/one_rank.h collector/launch/rank_files.c \
    collector/launch/rank_files.h collector/launch/record.c collector/launch/record.h collector/launch/shared_tables.c \
    collector/launch/shared_tables.h collector/launch/topology.c collector/launch/topology.h \
    collector/launch/deep_search.c collector/launch/deep_search.h collector/launch/series.c collector/launch/series.h \
    collector/launch/turns.c collector/launch/turns.h collector/convert/origin.c \
    collector/launch/unevenness.c collector/launch/unevenness.h \
    collector/convert/trace/folder.c collector/convert/trace/folder.h
if HAVE_OTF2
librecord_la_SOURCES += \
    collector/convert/trace/archive.c collector/convert/trace/definitions.c collector/convert/trace/messages.c \
    collector/convert/trace/survey.c collector/convert/trace/visits.c collector/convert/trace/writer.h
endif
librecord_la_LIBADD = $(DW_LIBS) $(HWLOC_LIBS) $(DEMANGLE_LIBS) -ldl

# The probe runs in the user's process: libc only, hidden symbols, no sanitizer, and unwinding through it works.
PROBE_CPPFLAGS = -D_GNU_SOURCE -U_FORTIFY_SOURCE $(OMPT_CPPFLAGS) $(PAPI_CFLAGS)
PROBE_CFLAGS = $(STRICT_CFLAGS) $(PROBE_TUNING) -fno-plt -fvisibility=hidden -fasynchronous-unwind-tables
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,-z,defs -Wl,-z,now
PROBE_VERSIONS = collector/probe/openmp/versions.map
PROBE_LDFLAGS = $(MODULE_LDFLAGS) -Wl,--version-script=$(srcdir)/$(PROBE_VERSIONS)
PROBE_CORE = \
    collector/probe/core/attach.c collector/probe/core/attach.h collector/probe/core/figures.c \
    collector/probe/core/figures.h collector/probe/core/frames.c collector/probe/core/frames.h \
    collector/probe/core/kernel_use.c collector/probe/core/kernel_use.h \
    collector/probe/core/index.c collector/probe/core/index.h collector/probe/core/mutexes.c \
    collector/probe/core/mutexes.h collector/probe/core/names.c collector/probe/core/names.h \
    collector/probe/core/observers.c collector/probe/core/observers.h collector/probe/core/off_cpu.c \
    collector/probe/core/off_cpu.h collector/probe/core/rows.c collector/probe/core/rows.h \
    collector/probe/core/scopes.c collector/probe/core/scopes.h collector/probe/core/serial.c \
    collector/probe/core/serial.h collector/probe/core/sites.c collector/probe/core/sites.h \
    collector/probe/core/strand.h collector/probe/core/thread.c collector/probe/core/thread.h \
    collector/probe/openmp/brief_intervals.c collector/probe/openmp/brief_intervals.h collector/probe/openmp/events.h \
    collector/probe/openmp/fork_join.c collector/probe/openmp/fork_join.h collector/probe/openmp/intervals.c \
    collector/probe/openmp/intervals.h collector/probe/openmp/shortcuts.c collector/probe/openmp/tasks.c \
    collector/probe/openmp/chains.c collector/probe/openmp/chains.h collector/probe/openmp/modelled_interval.c \
    collector/probe/openmp/modelled_interval.h collector/probe/openmp/prediction.c collector/probe/openmp/prediction.h \
    collector/probe/simulation/dealing.c collector/probe/simulation/dealing.h collector/probe/simulation/queueing.c \
    collector/probe/simulation/queueing.h collector/probe/simulation/modelled_clock.c collector/probe/simulation/modelled_clock.h \
    collector/probe/openmp/team.h collector/probe/openmp/worksharing.c
PROBE_WITHOUT_LOADER = \
    collector/probe/lifetime.c collector/probe/observer_list.c collector/probe/host/basics.c \
    collector/probe/host/basics.h collector/probe/host/cpu_time.c collector/probe/host/cpu_time.h \
    collector/probe/host/imports.c collector/probe/host/imports.h \
    collector/probe/host/modules.c collector/probe/host/modules.h collector/probe/host/perf_ring.c \
    collector/probe/host/perf_ring.h collector/probe/host/process.c collector/probe/host/process.h \
    collector/probe/openmp/lock_routines.c collector/probe/openmp/front_ends.c collector/probe/openmp/front_ends.h \
    collector/probe/openmp/pomp2/description.c collector/probe/openmp/pomp2/description.h \
    collector/probe/openmp/pomp2/pomp2.c collector/probe/user/annotations.c collector/probe/user/annotations.h \
    collector/probe/user/function_hooks.c collector/probe/observers/samples/sampler.c \
    collector/probe/observers/samples/timer.c collector/probe/observers/samples/timer.h collector/probe/unseen_calls.h \
    collector/probe/observers/samples/channel.c collector/probe/observers/samples/channel.h \
    collector/probe/observers/samples/stacks.c collector/probe/observers/samples/stacks.h \
    collector/probe/observers/trace/tracing.c
libprobe_la_SOURCES = \
    $(PROBE_CORE) $(PROBE_WITHOUT_LOADER) collector/probe/host/next.c collector/probe/host/next.h \
    collector/probe/host/allocator.c collector/probe/host/allocator.h collector/probe/observers/samples/allocations.c \
    collector/probe/threads/blocking_calls.c collector/probe/threads/census.c collector/probe/threads/census.h \
    collector/probe/threads/locks.c collector/probe/threads/plain_thread.c collector/probe/threads/plain_thread.h \
    collector/probe/threads/starting.c collector/probe/threads/waits.c collector/probe/threads/waits.h \
    collector/probe/unseen_calls.c collector/probe/openmp/gomp/barriers.c \
    collector/probe/openmp/runtime.c collector/probe/openmp/runtime.h collector/probe/openmp/gomp/gomp.h \
    collector/probe/openmp/gomp/mutexes.c collector/probe/openmp/gomp/tasks.c collector/probe/openmp/gomp/teams.c \
    collector/probe/openmp/gomp/worksharing.c collector/probe/openmp/llvm/kmp.c collector/probe/openmp/llvm/kmp.h \
    collector/probe/mpi/calls.c collector/probe/mpi/calls.h collector/probe/mpi/loading.c \
    collector/probe/mpi/loading.h collector/probe/observers/io/calls.c collector/probe/observers/io/io.c \
    collector/probe/observers/io/io.h collector/probe/observers/io/stdio_hooks.c
if HAVE_OMPT
libprobe_la_SOURCES += \
    collector/probe/openmp/llvm/ompt.c collector/probe/openmp/llvm/ompt_guest.c collector/probe/openmp/llvm/ompt_guest.h
endif
if HAVE_PAPI
libprobe_la_SOURCES += collector/probe/observers/counters/counters.c
endif
libprobe_la_CPPFLAGS = $(PROBE_CPPFLAGS)
libprobe_la_CFLAGS = $(PROBE_CFLAGS)
libprobe_la_LIBADD = -ldl -lpthread -lrt

pkglib_LTLIBRARIES = libaslcheck-probe.la libaslcheck-hooks.la libaslcheck-mpi.la
libaslcheck_probe_la_SOURCES =
libaslcheck_probe_la_CFLAGS = $(PROBE_CFLAGS)
libaslcheck_probe_la_LDFLAGS = $(PROBE_LDFLAGS)
libaslcheck_probe_la_LIBADD = libprobe.la

# It has the plain probe's name, and so stands in for that in a program that is linked with it.
memorydir = $(pkglibdir)/memory
memory_LTLIBRARIES = memory/libaslcheck-probe.la
memory_libaslcheck_probe_la_SOURCES = $(MEMORY_OBSERVER)
MEMORY_OBSERVER = \
    collector/probe/observers/memory/block.h collector/probe/observers/memory/blocks.c \
    collector/probe/observers/memory/exact.c collector/probe/observers/memory/faults.c \
    collector/probe/observers/memory/first_touch.c collector/probe/observers/memory/globals.c \
    collector/probe/observers/memory/heap.c collector/probe/observers/memory/memory.h \
    collector/probe/observers/memory/method.c collector/probe/observers/memory/nodes.c \
    collector/probe/observers/memory/pages.c collector/probe/observers/memory/shadow.c \
    collector/probe/observers/memory/shadow.h collector/probe/observers/memory/system_calls.c \
    collector/probe/observers/memory/variables.c collector/probe/observers/memory/windows.c
memory_libaslcheck_probe_la_CPPFLAGS = $(PROBE_CPPFLAGS)
memory_libaslcheck_probe_la_CFLAGS = $(PROBE_CFLAGS)
memory_libaslcheck_probe_la_LDFLAGS = $(PROBE_LDFLAGS)
memory_libaslcheck_probe_la_LIBADD = libprobe.la

# Preloaded beside the probe, into MPI programs only.
libaslcheck_mpi_la_SOURCES = \
    collector/probe/host/imports.c collector/probe/host/imports.h \
    collector/probe/mpi/wrappers/arguments.c collector/probe/mpi/wrappers/arguments.h \
    collector/probe/mpi/wrappers/communicators.c collector/probe/mpi/wrappers/communicators.h \
    collector/probe/mpi/wrappers/functions.h collector/probe/mpi/wrappers/library.c \
    collector/probe/mpi/wrappers/library.h collector/probe/mpi/wrappers/requests.c \
    collector/probe/mpi/wrappers/requests.h collector/probe/mpi/wrappers/tracing.c \
    collector/probe/mpi/wrappers/tracing.h collector/probe/mpi/wrappers/wrappers.c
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
LINKED_IN_FILES = $(PROBE_CORE) $(PROBE_WITHOUT_LOADER) collector/probe/linked_in.c
specs_DATA = linked-in-probe.o
linked-in-probe.o: $(LINKED_IN_FILES) libprobe.la
	$(AM_V_GEN)$(CC) -I. -I$(srcdir) $(PROBE_CPPFLAGS) -DLINKED_IN $(PROBE_CFLAGS) -O2 -fPIC -r -nostdlib \
	    $$(printf '$(srcdir)/%s\n' $(LINKED_IN_FILES) | grep '\.c$$') -o $@.part && \
	    $(OBJCOPY) --localize-hidden --rename-section .text=aslcheck_probe $@.part $@ && rm $@.part

libtuning_la_SOURCES = \
    tuning/builder.c tuning/builder.h tuning/edits/directive_text.c tuning/edits/directive_text.h \
    tuning/edits/edits.c tuning/edits/edits.h tuning/edits/loop_nests.c tuning/edits/loop_nests.h \
    tuning/edits/patch.c tuning/edits/patch.h tuning/edits/reductions.c tuning/edits/reductions.h \
    tuning/leads.c tuning/leads.h tuning/outputs.c tuning/outputs.h \
    tuning/report/json.c tuning/report/markdown.c tuning/report/text.c tuning/report/tuning_report.h \
    tuning/report/wording.c tuning/runner.c tuning/runner.h tuning/search.c tuning/search.h tuning/tuning.h \
    tuning/workspace.c tuning/workspace.h

bin_PROGRAMS = aslcheck
aslcheck_SOURCES = \
    cli/cli.h cli/commands/convert.c cli/commands/deep.c cli/commands/explain.c cli/installation.c cli/commands/instrument.c cli/line_editor.c cli/line_editor.h \
    cli/limits.c cli/commands/list.c cli/main.c cli/options.c cli/commands/query.c cli/commands/rank.c cli/commands/record.c cli/commands/run.c cli/setup.c cli/commands/show.c \
    cli/terminal.c cli/commands/test.c cli/commands/tune.c cli/commands/compare.c cli/commands/history.c \
    cli/commands/format.c cli/commands/lsp.c cli/lsp/answers.c cli/lsp/answers.h cli/lsp/places.c cli/lsp/places.h cli/lsp/transport.c cli/lsp/transport.h
aslcheck_LDADD = libtuning.la librecord.la libengine.la $(COMMAND_CAPSTONE_LIBS) $(EDIT_LIBS)

dist_properties_DATA = \
    properties/accounting.asl properties/advice.asl properties/callers.asl properties/noise.asl \
    properties/all.asl properties/counters.asl properties/grain.asl properties/imbalance.asl \
    properties/io.asl properties/launch.asl properties/locks.asl properties/memory.asl properties/metrics.asl \
    properties/model.asl properties/mpi.asl properties/network.asl properties/prediction.asl properties/tuning.asl \
    properties/notes.asl properties/openmp.asl properties/patterns.asl \
    properties/prelude.asl properties/review.asl properties/scaling.asl properties/serial.asl properties/sharing.asl \
    properties/kernel.asl properties/loops.asl properties/regions.asl properties/slow_work.asl \
    properties/tasks.asl properties/threads.asl properties/library.asl properties/trends.asl

# These depend on make's variables, so configure cannot put them into config.h.
BUILT_SOURCES += folders.h
CLEANFILES = aslcheck.1 folders.h page_files.h model_lists.h $(schemas_DATA) linked-in-probe.o
folders.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' BINARY_FOLDER '$(bindir)' SHIPPED_FOLDER '$(propertiesdir)' \
	    PROBE_FOLDER '$(pkglibdir)' SOURCE_FOLDER '$(srcdir)' >$@

schemasdir = $(pkgdatadir)/schemas
dist_schemas_DATA = schemas/report.xsd
schemas_DATA = profile.xsd profile-extended.xsd
man1_MANS = aslcheck.1
aslcheck.1: cli/man_page.sh aslcheck$(EXEEXT)
	$(AM_V_GEN)sh $(srcdir)/cli/man_page.sh ./aslcheck '$(docdir)' >$@.part && mv $@.part $@
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
    docs/accounting.md docs/accuracy.md docs/architecture.md docs/catalogue.md docs/code.md docs/counters.md \
    docs/guide.md docs/importing.md docs/language.md docs/library.md docs/memory.md docs/model.md docs/mpi.md \
    docs/profile-format.md docs/recording.md docs/report.png docs/reports.md docs/review.md docs/slow-work.md docs/tuning.md docs/prediction.md docs/speed.md docs/stacks.md docs/threads.md \
    docs/studies.md docs/systems.md docs/traces.md docs/tutorial.md
examplesdir = $(docdir)/examples
dist_examples_DATA = \
    examples/heat.c examples/heat_fixed.c examples/histogram.c examples/histogram_fixed.c examples/queens.c \
    examples/queens_fixed.c examples/ring.c examples/ring_fixed.c examples/rows.c examples/rows_fixed.c \
    examples/triangular.c examples/triangular.xml examples/triangular_fixed.c
hpfdir = $(examplesdir)/hpf
dist_hpf_DATA = examples/hpf/hpf.asl examples/hpf/timings.csv examples/hpf/to_profile.py
studydir = $(examplesdir)/study
dist_study_DATA = examples/study/README.md examples/study/chunks.asl examples/study/chunks.xml.gz examples/study/plot.gp \
    examples/study/rays.c examples/study/study.sh
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/aslcheck
editorsdir = $(pkgdatadir)/editors
editorguidedir = $(docdir)/editors
dist_editorguide_DATA = editors/README.md
dist_editors_DATA = editors/aslcheck.lua editors/asl.vim editors/asl.tmLanguage.json

EXTRA_DIST = \
    $(MODEL_READERS) $(PAGE_FILES) $(PROBE_VERSIONS) collector/probe/linked_in.c LICENSE dev ci bench tests/end_to_end tests/language tests/programs \
    tests/frozen tests/replay/capture.py tests/replay/captures tests/fuzz/run.py tests/matrix.py tests/numa_guest.sh tests/thread_sanitizer.sh cli/man_page.sh

check_PROGRAMS = tests/replay/replay
tests_replay_replay_SOURCES = tests/replay/replay.c $(CONVERSION)
CONVERSION = tests/replay/conversion.c tests/replay/conversion.h
if HAVE_CMOCKA
UNIT_TESTS = tests/units tests/probe/units
check_PROGRAMS += $(UNIT_TESTS)
endif
tests_units_SOURCES = \
    tests/unit/base.c tests/unit/directives.c tests/unit/evaluation.c tests/unit/library.c tests/unit/planning.c \
    tests/unit/profile.c tests/unit/recording.c tests/unit/review.c tests/unit/tuning.c tests/unit/units.c tests/unit/units.h
tests_units_LDADD = libtuning.la librecord.la libengine.la $(CAPSTONE_LIBS) $(CMOCKA_LIBS)

# The probe's core and its teams, on a clock and CPUs that the tests set.
tests_probe_units_SOURCES = \
    $(PROBE_CORE) collector/probe/host/basics.c collector/probe/host/process.c collector/probe/host/modules.c \
    collector/probe/host/imports.c collector/probe/host/next.c tests/probe/cpu.h tests/probe/frames.c tests/probe/machine.c tests/probe/machine.h \
    tests/probe/shortcuts.c tests/probe/teams.c
tests_probe_units_CPPFLAGS = -D_GNU_SOURCE -DCPU_HEADER='"tests/probe/cpu.h"' $(CMOCKA_CFLAGS)
tests_probe_units_LDFLAGS = -Wl,--wrap=team_fork_in_full,--wrap=team_begin_in_full,--wrap=team_join_in_full \
    -Wl,--wrap=static_loop_begin_in_full,--wrap=construct_end_in_full,--wrap=barrier_arrive_in_full
tests_probe_units_LDADD = $(CMOCKA_LIBS) -ldl -lpthread

# For "dev fuzz", which configures with clang.
EXTRA_PROGRAMS = tests/fuzz/asl tests/fuzz/editing tests/fuzz/figures tests/fuzz/otf2 tests/fuzz/profile tests/fuzz/tables \
    tests/fuzz/tuning
HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h
tests_fuzz_asl_SOURCES = tests/fuzz/asl.c $(HARNESS)
tests_fuzz_profile_SOURCES = tests/fuzz/profile.c $(HARNESS)
tests_fuzz_tables_SOURCES = tests/fuzz/tables.c $(HARNESS) $(CONVERSION)
tests_fuzz_editing_SOURCES = tests/fuzz/editing.c cli/lsp/answers.c cli/lsp/places.c $(HARNESS)
tests_fuzz_figures_SOURCES = tests/fuzz/figures.c $(HARNESS)
tests_fuzz_otf2_SOURCES = tests/fuzz/otf2.c $(HARNESS)
tests_fuzz_tuning_SOURCES = tests/fuzz/tuning.c $(HARNESS)
LDADD = libtuning.la librecord.la libengine.la $(CAPSTONE_LIBS)
fuzzers: $(BUILT_SOURCES)
	$(MAKE) LDFLAGS=-XCClinker\ -fsanitize=fuzzer $(EXTRA_PROGRAMS)

check-local: $(check_PROGRAMS) aslcheck$(EXEEXT) $(pkglib_LTLIBRARIES) $(memory_LTLIBRARIES) linked-in-probe.o \
    $(schemas_DATA)
	@test -n '$(UNIT_TESTS)' || { echo 'skipped the unit tests: they need cmocka'; test "$$ASLCHECK_STRICT_TESTS" != 1; }
	for program in $(UNIT_TESTS); do ./$$program $(srcdir) || exit 1; done
	./aslcheck test $(srcdir)/properties/all.asl $(srcdir)/properties/prediction.asl \
	    $(srcdir)/properties/review.asl $(srcdir)/tests/language/*.asl
	MAKE='$(MAKE)' SANITIZERS='$(SANITIZERS)' python3 -B $(srcdir)/tests/end_to_end/run.py . $(TEST_PATTERNS)

print-lint-flags:
	@echo $(AM_CPPFLAGS) $(OMPT_CPPFLAGS) -std=c11 -Wall
.PHONY: fuzzers print-lint-flags
