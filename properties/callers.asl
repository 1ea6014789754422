// What the call stacks add to the catalogue: through which call a loss came, and which function takes the time.

IMPORT "imbalance.asl";
IMPORT "locks.asl";
IMPORT "serial.asl";
IMPORT "tasks.asl";

LET
/// One function must have this share of all work to get a note.
share dominant_function_limit = 0.5;

time _in_function(string function, Experiment e) = SUM(f.seconds WHERE f IN e.functions AND f.function == function);

bool _calls_one_of(FunctionTime f, setof string patterns) =
    coalesce(_is_one_of(f.library_function, patterns), FALSE);

bool _reads(FunctionTime f) =
    _calls_one_of(f, {"*scanf*", "*getline", "*getdelim", "*getc*", "*fgets*", "*fread*", "*strto[dfklu]*", "ato[fil]", "std::*istream*",
                      "std::operator>>", "_gfortran_st_read*"});
bool _writes(FunctionTime f) =
    _calls_one_of(f, {"*printf*", "*puts", "*putc*", "*fwrite*", "std::*ostream*", "std::operator<<", "_gfortran_*write*"});
bool _converts(FunctionTime f) = _calls_one_of(f, {"_gfortran_transfer*"});
bool _allocates(FunctionTime f) =
    _calls_one_of(f, {"*alloc", "*free", "*memalign", "operator new*", "operator delete*", "std::vector::*vector", "std::vector::resize",
                      "std::vector::*_back"});
bool _copies(FunctionTime f) = _calls_one_of(f, {"*memset*", "*memcpy*", "*memmove*", "std::fill*", "std::copy*"});
bool _draws_random(FunctionTime f) = _calls_one_of(f, {"rand", "*random", "?rand48", "_gfortran_*random_*"});
IN

/// The function that holds the region has several callers, and one of them brings most of the waiting.
PROPERTY one_caller(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance, lock_contention, wait_at_taskwait {
    CONDITION: _has_dominant_caller(r, e) AND NOT _has_library_lock(r, e);
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: _dominant_part(r, e) * loss_share(coalesce(imbalance(r, e), 0) + coalesce(lock_loss(r, e), 0)
                                                + (IF is_task_wait(r) THEN _task_wait(r, e) ELSE 0),
                                                r, e, rank_basis);
    MESSAGE: _dominant_caller_in_words(r, e);
}

/// The part of the serial code that is in one of the user's functions, or in its calls of one library function.
PROPERTY serial_function(SmRegion r, FunctionTime f, Experiment e, Region rank_basis) REFINES serial_stretch {
    LET
    time sampled = SUM(t.seconds WHERE t IN summary(r, e).work_stacks);
    time awake = _work_and_sleep(sums(r, e)) - coalesce(sums(r, e).blocked, 0);
    time seconds = awake * f.seconds / sampled;
    time more_than_one_stack = 2.5 * coalesce(e.sample_period, 0);
    IN
    CONDITION: coalesce(f.seconds >= MAX(20 ms, more_than_one_stack, 0.1 * sampled) AND member(f, summary(r, e).functions), FALSE)
               AND NOT defined(summary(r, e).orphaned_time) AND NOT _is_scope(r) AND coalesce(summary(r, e).part_in_basis > 0.9, TRUE);
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share(_serial_loss(r, e) * seconds / _work_and_sleep(sums(r, e)), r, e, rank_basis);
    MESSAGE: (IF defined(f.library_function) THEN "{f.call.caller} calls {f.library_function} for" ELSE "{f.function} itself takes")
             + " {seconds / _nr_ranks(e):time}.";
    ADVICE: IF _reads(f) THEN "{f.function} parses input. Read a binary format, or read the file whole and let each thread parse a part."
            ELSE IF _writes(f) THEN "{f.function} formats output. Write less or a binary format, or do it beside the next step."
            ELSE IF _converts(f) THEN "{f.function} reads or writes data item by item. Use unformatted I/O of whole arrays."
            ELSE IF _allocates(f) THEN "{f.function} allocates memory. Allocate once, in few large blocks, and reuse them."
            ELSE IF _copies(f) THEN "{f.function} copies or clears memory. Avoid that, as by swapping two pointers, or let each thread do its part."
            ELSE IF _draws_random(f) THEN "{f.function} draws random numbers. Give each thread a generator of its own, and then parallelise the loop."
            ELSE IF _calls_one_of(f, {"?libgfortran*"})
            THEN "{f.function} uses Fortran's library. If that is for reading or writing, use unformatted I/O of whole arrays; else parallelise the loop."
            ELSE IF defined(f.library_function)
            THEN "Parallelise the loop in {f.function} that calls {f.library_function}, call it less often, or use a threaded version of it."
            ELSE "Parallelise the loop in {f.function}, or the one that calls it.";
    CAUTION: IF _reads(f) OR _writes(f) OR _converts(f) THEN "Whatever else reads or writes that file must agree with a new format."
             ELSE IF _allocates(f) THEN "Memory that is used again still has its old content."
             ELSE IF _draws_random(f) THEN "Other generators give other numbers, so the result changes."
             ELSE _parallel_caution + (IF defined(f.library_function) AND NOT _copies(f) THEN " {f.library_function} must be safe for threads." ELSE "");
}

/// One function has most of the run's work. That is no loss, but it is where faster code would pay.
NOTE PROPERTY dominant_function(Experiment e) {
    LET
    string function = ARGMAX(_in_function(f.function, e) WHERE f IN e.functions).function;
    FunctionTime largest = ARGMAX(f.seconds WHERE f IN e.functions AND f.function == function);
    share part = _in_function(function, e) / SUM(n.inclusive WHERE n IN e.call_nodes AND NOT defined(n.parent));
    IN
    CONDITION: coalesce(part >= dominant_function_limit AND _in_function(function, e) >= 100 ms
                        AND _in_function(function, e) >= 0.25 * duration(e.program, e), FALSE)
               AND (function != "main" OR defined(largest.library_function));
    MESSAGE: "{function} has {part:percent} of the work"
             + (IF defined(largest.library_function) AND largest.seconds > _in_function(function, e) / 2
                THEN ", mostly in its calls of {largest.library_function}." ELSE ".");
}

/// Much of the work has stacks that could not be followed to their start.
NOTE PROPERTY cut_stacks(Experiment e) {
    LET
    setof CallNode outermost = {n IN e.call_nodes WITH NOT defined(n.parent)};
    time cut = SUM(n.inclusive WHERE n IN outermost AND n.name == "[cut]");
    IN
    CONDITION: coalesce(cut >= 50 ms AND cut >= 0.1 * SUM(n.inclusive WHERE n IN outermost), FALSE);
    MESSAGE: "{cut / SUM(n.inclusive WHERE n IN outermost):percent} of the work has cut stacks, so its outer callers are not known, and "
             "--basis leaves it out of their time. A large local array or a deep recursion does that.";
}

TEST "cut stacks are owned up to" {
    call_nodes { id = top; name = "main"; }
    call_nodes { id = lost; name = "[cut]"; }
    region start { kind = "serial"; work = 1 s; work_stacks { node = top, lost; seconds = 0.6 s, 0.4 s; } }
    EXPECT cut_stacks WITH contains(message, "40%");
}

TEST "one of two callers brings the waiting" {
    call_nodes { id = top; name = "main"; }
    call_nodes { id = smooth; name = "smooth"; parent = top; }
    call_nodes { id = assemble; name = "assemble"; parent = top; }
    call_nodes { id = uneven; name = "sweep"; parent = smooth; file = "src/mg.c"; line = 80; }
    call_nodes { id = even; name = "sweep"; parent = assemble; file = "src/mg.c"; line = 20; }
    region rows { kind = "parallel for"; region_wait = 0.5 s; loss_stacks { node = uneven, even; seconds = 0.4 s, 0.1 s; } }
    region alike { kind = "parallel for"; region_wait = 0.5 s; loss_stacks { node = uneven, even; seconds = 0.3 s, 0.2 s; } }
    region alone { kind = "parallel for"; region_wait = 0.5 s; loss_stacks { node = uneven; seconds = 0.5 s; } }
    EXPECT one_caller AT rows WITH near(gain, 0.2 s) AND contains(message, "80%") AND contains(message, "smooth (mg.c:80)");
    EXPECT NO one_caller AT alike;
    EXPECT NO one_caller AT alone;
}

TEST "serial code is split by function, with advice that fits" {
    call_nodes { id = top; name = "main"; }
    call_nodes { id = load; name = "load"; parent = top; }
    call_nodes { id = scan; name = "fscanf"; parent = load; is_library = TRUE; file = "in.c"; line = 7; }
    call_nodes { id = digits; name = "strtod"; parent = scan; is_library = TRUE; }
    call_nodes { id = grow; name = "realloc"; parent = load; is_library = TRUE; }
    call_nodes { id = mesh; name = "mesh"; parent = top; }
    region start { kind = "serial"; work = 0.8 s; idle = 0.8 s; work_stacks { node = digits, grow, mesh; seconds = 0.4 s, 0.2 s, 0.2 s; } }
    EXPECT serial_function WITH near(gain, 0.2 s) AND contains(message, "load (in.c:7) calls fscanf") AND contains(advice, "parses input");
    EXPECT serial_function WITH contains(message, "realloc") AND contains(advice, "allocates");
    EXPECT serial_function WITH contains(message, "mesh itself") AND contains(advice, "the loop in mesh");
    EXPECT dominant_function WITH contains(message, "load has 75%") AND contains(message, "fscanf");
}

TEST "a few samples name no function" {
    call_nodes { id = top; name = "solve"; }
    region start { kind = "serial"; work = 0.8 s; idle = 0.8 s; work_stacks { node = top; seconds = 8 ms; } }
    region rows { kind = "parallel for"; region_wait = 0.2 s; }
    EXPECT NO serial_function;
    EXPECT NO one_caller;
    EXPECT NO dominant_function;
    EXPECT NO cut_stacks;
}
