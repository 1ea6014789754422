#!/usr/bin/env python3
"""Writes a table of timings from a data-parallel (HPF) program as a profile: to_profile.py timings.csv > hpf.xml"""

import csv
import sys
import xml.etree.ElementTree as ElementTree

PROCESSORS = 4


def to_profile(rows: list[dict[str, str]]) -> ElementTree.Element:
    loops = {row["loop"]: row for row in rows}
    profile = ElementTree.Element("profile", version="1")
    for name, row in loops.items():
        ElementTree.SubElement(profile, "region", {"class": "Forall"}, id=name, kind="forall", file="adi.hpf",
                               line=row["line"])
    wall_time = sum(float(row["seconds"]) for row in loops.values()) / PROCESSORS
    experiment = ElementTree.SubElement(profile, "experiment", wall_time=f"{wall_time}s", nr_threads=str(PROCESSORS))
    for name, loop in loops.items():
        summary = ElementTree.SubElement(experiment, "summary", region=name)
        ElementTree.SubElement(summary, "sums", duration=f"{loop['seconds']}s")
        for row in rows:
            if row["loop"] == name:
                ElementTree.SubElement(summary, "transfers", array=row["array"], distribution=row["distribution"],
                                       nr_messages=row["messages"], volume=row["bytes"],
                                       duration=f"{row['transfer_seconds']}s")
    return profile


if __name__ == "__main__":
    with open(sys.argv[1], newline="", encoding="utf-8-sig") as table:
        print(ElementTree.tostring(to_profile(list(csv.DictReader(table))), encoding="unicode"))
