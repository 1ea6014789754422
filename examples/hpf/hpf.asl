// Another paradigm: data-parallel loops over distributed arrays, as in High Performance Fortran.

PERFORMANCE DATA

ENUM Distribution { block, cyclic, replicated }

CLASS Forall EXTENDS Region { }

/// The communication that one loop needs for one array.
CLASS Transfer {
    string array;
    Distribution distribution;
    int nr_messages;
    bytes volume;
    time duration;
}

EXTEND CLASS SmRegionSummary { setof Transfer transfers; }

PERFORMANCE PROPERTIES

LET
Transfer transfer(Forall loop, Experiment e, string array) = UNIQUE({t IN summary(loop, e).transfers WITH t.array == array});
IN

/// A loop spends time fetching parts of an array that other processors own.
PROPERTY array_communication(Forall loop, Experiment e, string array, Region rank_basis) {
    LET Transfer t = transfer(loop, e, array);
    IN
    CONDITION: t.duration > 0;
    CONFIDENCE: 1;
    SEVERITY: t.duration / duration(rank_basis, e);
    MESSAGE: "Fetching {t.volume} of {array}, which is distributed by {t.distribution}, takes {t.duration}.";
}

/// The elements travel one by one.
PROPERTY unvectorised_messages(Forall loop, Experiment e, string array, Region rank_basis) REFINES array_communication {
    LET Transfer t = transfer(loop, e, array);
    IN
    CONDITION: t.volume / t.nr_messages < 64;
    CONFIDENCE: 0.9;
    SEVERITY: SEVERITY(array_communication(loop, e, array, rank_basis));
    MESSAGE: "It takes {t.nr_messages:count} messages of {t.volume / t.nr_messages}.";
    ADVICE: "Transpose {array} before this loop, so that each processor owns whole columns.";
}

TEST "eight bytes a message" {
    region sweep {
        class = Forall;
        transfers { array = "u"; distribution = block; nr_messages = 1000; volume = 8000; duration = 0.5 s; }
    }
    EXPECT unvectorised_messages AT sweep WITH near(severity, 0.25);
}

END
