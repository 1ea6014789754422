"""Writes small profiles as Score-P, TAU and ompP do. All describe one run, whose loop is uneven."""

import gzip
import io
import struct
import tarfile
import zlib
from xml.sax.saxutils import escape


def node(name, time, visits, *children, line=-1, paradigm="compiler"):
    """Its exclusive time and its visits, on each thread."""
    return dict(name=name, time=time, visits=visits, children=children, line=line, paradigm=paradigm)


def directive(name, line, time, *children):
    return node(f"!$omp {name} @solver.c:{line}", time, [10] * len(time), *children, line=line, paradigm="openmp")


# Deep enough for the two orders of rows to differ from each other, and from one by levels.
TREE = node("main", [0.05, 0], [1, 0],
            node("solve(double*, int)", [0, 0], [10, 0],
                 directive("parallel", 9, [0, 0], directive("for", 11, [0.1, 0.7], directive("implicit barrier", 13, [0.6, 0]))), line=7),
            node("report", [0.05, 0], [1, 0], node("print<a&b>", [0.2, 0], [3, 0])), line=20)


def depth_first(tree):
    return [tree, *(below for child in tree["children"] for below in depth_first(child))]


def children_first(tree):
    return [*tree["children"], *(below for child in tree["children"] for below in children_first(child))]


def inclusive(tree):
    return [sum(values) for values in zip(*(part["time"] for part in depth_first(tree)))]


def anchor(tree, metrics):
    nodes = depth_first(tree)
    ids = {id(part): number for number, part in enumerate(nodes)}

    def cnode(part):
        return f'<cnode id="{ids[id(part)]}" calleeId="{ids[id(part)]}">{"".join(map(cnode, part["children"]))}</cnode>'

    regions = "".join(f'<region id="{number}" mod="/src/solver.c" begin="{part["line"]}"><name>{escape(part["name"])}</name>'
                      f'<paradigm>{part["paradigm"]}</paradigm><role>function</role></region>\n' for number, part in enumerate(nodes))
    threads = "".join(f'<location Id="{i}"><rank>{i}</rank><type>thread</type></location>' for i in range(len(tree["time"])))
    return (f'<?xml version="1.0"?>\n<cube version="4.4"><attr key="Creator" value="Score-P 8.4"/><metrics>{metrics}</metrics>\n'
            f'<program>{regions}{cnode(tree)}</program><system><systemtreenode Id="0"><locationgroup Id="0"><rank>0</rank>'
            f'{threads}</locationgroup></systemtreenode></system></cube>').encode()


def metric(number, name, kind, dtype, *parts):
    return f'<metric id="{number}" type="{kind}"><uniq_name>{name}</uniq_name><dtype>{dtype}</dtype>{"".join(parts)}</metric>'


def values(number, rows, code, order="<", packing=None):
    """Rows of zeros are left out."""
    kept = {position: struct.pack(f"{order}{len(row)}{code}", *row) for position, row in enumerate(rows) if any(row)}
    index = b"CUBEX.INDEX" + struct.pack(f"{order}IHBI{len(kept)}I", 1, 0, 1, len(kept), *kept)
    data = b"CUBEX.DATA" + b"".join(kept.values())
    if packing:
        streams = [zlib.compress(row) for row in kept.values()]
        table = [number for i, row in enumerate(kept.values()) for number in (i * len(row), sum(map(len, streams[:i])), len(streams[i]))]
        data = b"ZCUBEX.DATA" + struct.pack(f"{order}{1 + len(table)}{packing}", len(streams), *table) + b"".join(streams)
    return {f"{number}.index": index, f"{number}.data": data}


def cube_members(tree=TREE, **layout):
    metrics = (metric(0, "visits", "EXCLUSIVE", "UINT64") + metric(1, "time", "INCLUSIVE", "DOUBLE")
               + metric(2, "PAPI_TOT_INS", "EXCLUSIVE", "UINT64") + metric(3, "bytes_put", "EXCLUSIVE", "UINT64"))
    return {**values(0, [part["visits"] for part in depth_first(tree)], "Q", **layout),
            **values(1, [inclusive(part) for part in [tree, *children_first(tree)]], "d", **layout),
            **values(2, [[round(1000 * abs(time)) for time in part["time"]] for part in depth_first(tree)], "Q", **layout),
            "anchor.xml": anchor(tree, metrics)}


def post_processed_members():
    """Only the parts of the time are stored, and the worker's idling is one of them."""
    nodes = depth_first(TREE)
    parts = metric(2, "execution", "EXCLUSIVE", "FLOAT"), metric(3, "omp_idle_threads", "EXCLUSIVE", "FLOAT")
    return {**values(0, [part["visits"] for part in nodes], "Q"), **values(2, [part["time"] for part in nodes], "d"),
            **values(3, [[0, 0 if part["paradigm"] == "openmp" else part["time"][0]] for part in nodes], "d"),
            "anchor.xml": gzip.compress(anchor(TREE, metric(0, "visits", "EXCLUSIVE", "UINT64") + metric(1, "time", "EXCLUSIVE", "FLOAT", *parts)))}


def archive(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return content.getvalue()


def tau_file(paths, has_paths=True, metric_name="TIME", events=""):
    """From each call path's exclusive seconds, with a row for each timer too."""
    rows = {}
    for path, seconds in paths.items():
        whole = sum(time for other, time in paths.items() if other[:len(path)] == path)
        for name in {path[-1], " => ".join(path) if has_paths else path[-1]}:
            rows[name] = [a + b for a, b in zip(rows.get(name, (0, 0)), (seconds, whole))]
    lines = [f'"{name}" {1 if name.startswith(".TAU") and "=>" not in name else 10} 0 {1e6 * own:.6E} {1e6 * whole:.0f} 0 GROUP="TAU_DEFAULT" \n'
             for name, (own, whole) in rows.items()]
    return (f"{len(lines)} templated_functions_MULTI_{metric_name}\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata></metadata>\n"
            + "".join(lines) + "0 aggregates\n" + events)


def tau_threads(source="ompt"):
    root, main = ".TAU application", "int main(int, char **) C [{/src/solver.c} {20,1}-{30,1}]"
    threads = []
    for thread, (work, wait) in enumerate([(0.1, 0.6), (0.7, 0)]):
        if source == "ompt":
            place = " .omp_outlined. [{/src/solver.c} {11, 0}]"
            outer = (root, "OpenMP_Thread_Type_ompt_thread_worker") if thread else (root, main, f"OpenMP_Parallel_Region main{place[15:].replace('11', '9')}")
            loop, barrier = (f"OpenMP_Work_Loop{place}",), (f"OpenMP_Sync_Region_Barrier_Implicit{place}",)
        else:
            place = " [OpenMP location: file:/src/solver.c <11, 13>]"
            outer = (root, *(() if thread else (main, f"parallelfor (parallel fork/join){place}")), f"parallelfor (parallel begin/end){place}")
            loop = (f"parallelfor (loop body){place}",)
            barrier = (*loop, "barrier enter/exit [OpenMP]", f"parallelfor (barrier enter/exit){place}")
        paths = {path[:length]: 0 for path in (outer + loop, outer + barrier) for length in range(1, len(path) + 1)}
        threads.append(paths | {(root,) if thread else (root, main): 0.3, outer + loop: work, outer + barrier: wait})
    return threads


def ompp_report(separator=None):
    def table(heading, columns, *rows):
        sums = [sum(int(value.replace(".", "")) if isinstance(value, str) else value for value in column) for column in zip(*rows)][1:]
        return [heading, *((separator or "   ").join(map(str, row)) for row in (("TID", *columns), *rows, ("SUM", *sums))), ""]

    def region(number, kind, first, last):
        return (separator.join([f"R0000{number}", kind, "solver.c", str(first), str(last), ""]) if separator
                else f"R0000{number} solver.c ({first}-{last}) {kind}")

    start = ([f"##BEG header separator={separator}", f"Duration{separator}1.000000{separator}sec", "##BEG flat region profiles"] if separator
             else ["----  ompP General Information  ----", "Duration        : 1.00 sec", "----  ompP Flat Region Profile  ----"])
    return "\n".join([*start,
                      *table(region(1, "PARALLEL", 9, 14), ("execT", "execC", "bodyT", "exitBarT"), (0, 0.7, 10, 0.7, 0), (1, 0.7, 10, 0.7, 0)),
                      *table(region(2, "LOOP", 11, 13), ("execT", "execC", "bodyT", "exitBarT", "PAPI_TOT_INS"),
                             (0, 0.7, 10, 0.1, 0.6, "1.000.100"), (1, 0.7, 10, 0.7, 0, 700)),
                      "##BEG overhead analysis report" if separator else "----  ompP Overhead Analysis Report  ----", ""])
