// Draws the report, with drawing.js.
const MOST_THREAD_ROWS = 8;
const MOST_COLUMNS = 128;
const MOST_PARTS = 10;
const FIRST_REGIONS = 40;
const FLAME_HEIGHT = 20;
const NARROWEST_FLAME = 0.002;

/** @param {Times} times @returns {string} */
const inWords = times => times.map((part, i) => part && `${data.groups[i]} ${time(part)}`).filter(Boolean).join(", ");
/** @param {Times[]} all @returns {Times} */
const added = all => data.groups.map((_, i) => total(all.map(times => times[i])));

/** @param {Times} times @param {number} whole what the full width stands for @param {string} [tag] @returns {HTMLElement} */
function stack(times, whole, tag = "div.stack") {
  const parts = times.map((part, i) => part && styled(element("div"), { flex: String(part), background: colour(i) }));
  const bar = styled(element(tag, parts), { width: `${Math.min(100, 100 * total(times) / whole)}%` });
  bar.title = inWords(times);
  return bar;
}

/** @param {{x: number, width: number, times: Times, title: string}} column @param {number} highest @returns {SVGElement} */
function stackedColumn({ x, width, times, title }, highest) {
  let y = PLOT.height;
  return shape("g", {}, shape("title", {}, `${title}: ${inWords(times)}`), times.map((part, i) => {
    const height = PLOT.height * part / highest;
    return height > 0 && shape("rect", { x: PLOT.left + x, y: (y -= height), width, height, fill: colour(i) });
  }));
}

/** @param {Entry[]} threads @returns {Child} */
function threadFigure(threads) {
  const longest = largest(threads.map(thread => total(thread.times)));
  if (threads.length <= MOST_THREAD_ROWS) {
    return threads.length > 0 && element("figure", element("figcaption", "Time of each thread"),
      element("div.threads", threads.flatMap(thread => [element("span.faint", thread.name), stack(thread.times, longest)])));
  }
  const each = Math.ceil(threads.length / MOST_COLUMNS);
  const step = PLOT.width / Math.ceil(threads.length / each);
  const columns = [];
  for (let first = 0; first < threads.length; first += each) {
    const group = threads.slice(first, first + each);
    const times = added(group.map(thread => thread.times)).map(part => part / group.length);
    columns.push(stackedColumn({ x: step * first / each, width: step * (step > 4 ? 0.85 : 1.05), times, title: `thread ${group[0].name}` }, longest));
  }
  return element("figure", element("figcaption", each > 1 ? `Time of each thread, as means of ${each}` : "Time of each thread"),
    plot([time(longest), `thread ${threads[0].name}`, threads[threads.length - 1].name], columns));
}

/** @param {Entry[]} instances @returns {Child} */
function instanceFigure(instances) {
  if (instances.length < 2) return null;
  const highest = largest(instances.map(instance => total(instance.times)));
  const step = PLOT.width / instances.length;
  const count = Math.round(total(instances.map(instance => instance.weight)));
  const columns = instances.map(({ start, times }, i) =>
    stackedColumn({ x: i * step, width: 0.8 * step, times, title: `at ${time(start)}` }, highest));
  const caption = count > instances.length ? `${instances.length} of ${count.toLocaleString("en")} executions, with the extreme ones` : "Each execution";
  return element("figure", element("figcaption", `${caption}, added over threads`),
    plot([time(highest), `at ${time(instances[0].start)}`, time(instances[instances.length - 1].start)], columns));
}

/** @param {Entry|null|undefined} timeline @returns {Child} */
function timelineFigure(timeline) {
  if (!timeline) return null;
  const { rows, columns, worst: [from, until] } = timeline;
  /** @param {number} first @param {number} width @returns {Record<string, string>} */
  const across = (first, width) => ({ left: `${100 * first / columns}%`, width: `${100 * width / columns}%` });
  const lanes = rows.flatMap(row => [
    element("span.faint", row.name + (row.is_awaited ? " (late)" : "")),
    element("div.lane", row.runs.map(([first, width, group, name]) =>
      Object.assign(styled(element("div"), { ...across(first, width), background: colour(group) }), { title: `${data.groups[group]}: ${name}` })),
      row.is_worst && styled(element("div.worst"), across(from, until - from)))]);
  const used = new Set(rows.flatMap(row => row.runs.map(run => run[2])));
  const some = rows.length < timeline.threads ? `, on ${rows.length} of ${timeline.threads} threads` : "";
  return element("figure.timeline", element("figcaption", `The worst instance, framed, takes ${time(timeline.length)}${some}`),
    element("div.threads", lanes, element("span"), element("div.ends.faint", element("span", `at ${time(timeline.start)}`), element("span", `${time(timeline.end - timeline.start)} later`))),
    legend(data.groups.map((name, i) => used.has(i) && name)));
}

/** @param {Entry|undefined} place @returns {string} */
function where(place) {
  if (!place || !place.file) return place ? place.region : "";
  return place.file + (place.line ? `:${place.line}` : "") + (place.function ? ` in ${place.function}` : "");
}

/** @param {Entry} finding @returns {string} */
const evidence = finding => finding.message || Object.entries(finding.arguments).map(pair => pair.join(" = ")).join(", ");

/** @param {Entry} whole @returns {Child} */
function refinements(whole) {
  const shown = whole.places ? whole.findings.slice(0, MOST_PARTS) : whole.findings;
  return shown.length > 0 && element("ul", shown.map(part =>
    element("li", element("b", (whole.places && where(part.location)) || part.property),
      `, ${gain(part.gain_seconds, part.severity)}${part.change && part.change !== "unchanged" ? `, ${part.change}` : ""}: ${evidence(part)}`, !whole.places && refinements(part))),
    whole.places > shown.length && element("li", `and ${whole.places - shown.length} smaller parts`));
}

/** @param {Entry} code @returns {string} */
const functionAt = code => code.function + (code.file ? ` (${code.file}:${code.line})` : "");

/** @param {Entry[]} callers @returns {string} */
const callerList = callers => callers.map(caller =>
  `${functionAt(caller)} ${time(caller.seconds * 1e9)}${caller.callers ? ` [through ${callerList(caller.callers)}]` : ""}`).join(", ");

/** @param {Entry[]} code @returns {Child} */
function hotspots(code) {
  return code.length > 0 && element("p", element("b", "Code: "), code.map(spot =>
    `${functionAt(spot)} ${spot.callers ? `from ${functionAt(spot.callers[0])} ` : ""}${time(spot.seconds * 1e9)}`).join(", "));
}

/** @param {Entry} finding @returns {HTMLElement} */
function findingCard(finding) {
  const range = finding.most_gain_seconds > 1.001 * finding.least_gain_seconds && `${time(finding.least_gain_seconds * 1e9)} to ${time(finding.most_gain_seconds * 1e9)}`;
  const was = finding.change !== "new" && "baseline_severity" in finding ? `, was ${gain(finding.baseline_gain_seconds, finding.baseline_severity)}` : "";
  const source = finding.source || [];
  const card = element("section.card.finding",
    element("div.heading", element("h3", `${finding.rank}. ${finding.property}`), element("span.bad", gain(finding.gain_seconds, finding.severity)),
      element("span.faint", [range, `confidence ${finding.confidence.toFixed(2)}`, `id ${finding.id}`].filter(Boolean).join(" · ")),
      finding.change && element(`span.${finding.change}`, finding.change + was)),
    element("div.faint", where(finding.location || (source.length > 0 && finding.findings[0].location))),
    finding.waived && element("p.faint", `Waived: ${finding.waived}`),
    element("p", evidence(finding)),
    source.length > 0 && element("pre", source.map(line => element(line.marked ? "div.marked" : "div", element("span", String(line.number)), line.text))),
    hotspots(finding.hotspots),
    finding.callers && element("p", element("b", "Callers: "), callerList(finding.callers)),
    refinements(finding),
    element("div.figures", threadFigure(finding.threads || []), instanceFigure(finding.instances || [])),
    timelineFigure(finding.timeline),
    finding.advice && element("p.advice", element("b", finding.advice_lead || "Try: "), finding.advice),
    finding.caution && element("p.caution", element("b", "Caution: "), finding.caution));
  return Object.assign(card, { id: `finding-${finding.id}` });
}

/** @returns {Entry[]} the findings, numbered anew, with those that the user can do little about last */
const inReadingOrder = () => [false, true].flatMap(aside => data.findings.filter(finding => Boolean(finding.aside) === aside))
  .map((finding, i) => ({ ...finding, rank: i + 1 }));

/** @returns {Child} */
function summary() {
  const rows = inReadingOrder().map(finding => element("tr",
    element("td", Object.assign(element("a", `${finding.rank}. ${finding.property}`), { href: `#finding-${finding.id}` })),
    element("td.place", finding.places ? `${finding.places} places` : where(finding.location)),
    element("td", gain(finding.gain_seconds, finding.severity)), element("td", finding.confidence.toFixed(2))));
  const head = element("thead", element("tr", element("th", "finding"), element("th.place", "where"), element("th", "gain"), element("th", "confidence")));
  return element("section.card.summary", rows.length > 0 ? element("div.scroll", element("table", head, element("tbody", rows))) : element("p", data.lack_of_findings),
    data.causes && element("p.faint", `By cause: ${data.causes}`));
}

/** @returns {Child} */
function overview() {
  const times = added(data.regions.map(row => row[4]));
  const whole = Math.max(total(times), 1e9 * data.experiment.wall_seconds * data.experiment.threads);
  return total(times) > 0 && element("section.card", element("div.faint", "Where the threads' time went"), stack(times, whole, "div.stack.large"),
    legend(times.map((part, i) => part > 0 && `${data.groups[i]} ${percent(part / whole)}`)));
}

/** @param {string} subject @param {Entry[]} changes @returns {Child} */
function changeTable(subject, changes) {
  const rows = changes.map(({ name, location, baseline_seconds, added_seconds, no_longer_parallel }) => element("tr",
    element("td", no_longer_parallel ? `the loop at ${where(location)}, which has lost its directive` : name),
    [baseline_seconds, baseline_seconds + added_seconds].map(seconds => element("td", time(1e9 * seconds))),
    element(added_seconds > 0 ? "td.worse" : "td.better", `${added_seconds > 0 ? "+" : ""}${time(1e9 * added_seconds)}`)));
  const head = element("tr", [subject, "before", "now", "change"].map(text => element("th", text)));
  return rows.length > 0 && element("div.scroll", element("table.functions", element("thead", head), element("tbody", rows)));
}

/** @returns {Child} */
function review() {
  const { baseline, gate, other_baselines: others = [], not_compared: unpartnered = [] } = data;
  const won = baseline && `the whole run ${baseline.won_seconds < 0 ? "lost" : "won"} ${time(Math.abs(baseline.won_seconds) * 1e9)}`;
  const isOpen = gate && gate.inconclusive && gate.outcome === "passed";
  return (baseline || gate || unpartnered.length > 0) && element("section.card",
    baseline && [element("p", element("b", "Baseline: "), element(`span.${baseline.verdict}`, baseline.summary)),
      changeTable("region", baseline.regions), changeTable("function, over all threads", baseline.functions),
      element("ul", baseline.mismatches.map(words => element("li", words)), baseline.fixed.map(fixed =>
        element("li", element("span.fixed", "Fixed: "), `${`${fixed.property} ${where(fixed.location)}`.trim()}: predicted ${gain(fixed.gain_seconds, fixed.severity)}; ${won}.`)))],
    others.flatMap(other => [element("p", element("b", `${other.name}: `), element(`span.${other.verdict}`, other.summary)), changeTable("region", other.regions)]),
    unpartnered.map(words => element("p", element("b", "Not compared: "), words)),
    gate && element("p", element("b", "Gate: "), isOpen ? element("span.inconclusive", "passed, but inconclusive") : element(`span.${gate.outcome}`, gate.outcome)),
    gate && element("ul", gate.reasons.filter(words => !baseline || words !== baseline.summary).map(words => element("li", words))));
}

/** @returns {Child[]} */
function scaling() {
  if (!data.scaling.length || data.experiment.modelled) return [];
  const counts = data.scaling[0].points.map(point => point.threads);
  const [fewest, most] = [counts[0], counts[counts.length - 1]];
  const highest = largest([most / fewest, ...data.scaling.flatMap(curve => curve.points.map(point => point.speed_up))]);
  const height = 2 * PLOT.height;
  /** @param {number} threads @param {number} speedUp @returns {number[]} */
  const at = (threads, speedUp) => [PLOT.left + PLOT.width * (threads - fewest) / (most - fewest), height * (1 - speedUp / highest)];
  const ideal = shape("polyline", { points: `${at(fewest, 1)} ${at(most, most / fewest)}`, stroke: "var(--faint)", "stroke-dasharray": 4 });
  const curves = data.scaling.map((curve, i) => shape("g", { stroke: colour(i), fill: colour(i) },
    shape("polyline", { points: curve.points.map(point => at(point.threads, point.speed_up)).join(" "), fill: "none", "stroke-width": 2 }),
    curve.points.map(point => {
      const [cx, cy] = at(point.threads, point.speed_up);
      return shape("circle", { cx, cy, r: 3 }, shape("title", {}, `${point.threads} threads: ${point.speed_up.toFixed(2)}×`));
    })));
  const labels = data.scaling.map(({ name, points }) =>
    `${name}: ${points[points.length - 1].speed_up.toFixed(2)}×, ${percent(points[points.length - 1].efficiency)} efficient`);
  return [element("h2", "Scaling"), element("section.card", element("div.faint", "Speed-up by threads; the dashed line is the ideal"),
    plot([`${Number(highest.toPrecision(2))}×`, String(fewest), `${most} threads`], [ideal, ...curves], height), legend(labels))];
}

/** A column is as high as the ideal speed-up. What each cause takes from that lies on top of what is left. @returns {Child[]} */
function prediction() {
  if (!data.prediction) return [];
  const { widths } = data.prediction;
  const causes = [...new Set([...widths].reverse().flatMap(width => width.causes.filter(cause => cause.severity >= 0.01).map(cause => cause.property)))].slice(0, 7);
  const height = 2 * PLOT.height;
  const highest = largest(widths.map(width => Math.max(width.threads, width.speed_up)));
  const step = PLOT.width / widths.length;
  const columns = widths.map((width, i) => {
    const x = PLOT.left + step * (i + 0.15);
    const parts = [width.speed_up, ...causes.map(name => width.threads * (width.causes.find(cause => cause.property === name)?.severity || 0))];
    let y = height;
    return shape("g", { opacity: width.modelled ? 1 : 0.6 }, parts.map((part, j) => part > 0 &&
      shape("rect", { x, y: (y -= height * part / highest), width: 0.7 * step, height: height * part / highest, fill: colour(j) },
        shape("title", {}, `${j ? causes[j - 1] : "speed-up"}: ${part.toFixed(1)}`))),
      shape(width.modelled ? "circle" : "rect", width.modelled ? { cx: x + 0.35 * step, cy: height * (1 - width.speed_up / highest), r: 3, fill: "var(--ink)" }
        : { x: x + 0.35 * step - 3, y: height * (1 - width.speed_up / highest) - 3, width: 6, height: 6, fill: "var(--ink)" }),
      shape("text", { x: x + 0.35 * step, y: height + 14, "text-anchor": "middle" }, `${width.threads}${width.modelled ? "" : " measured"}`));
  });
  const rows = widths.map(({ threads, modelled, wall_seconds, speed_up, limit }) => element("tr",
    [`${modelled ? "predicted" : "measured"} ${threads}`, time(1e9 * wall_seconds), speed_up.toFixed(1)].map(text => element("td", text)),
    element("td.place", limit ? `${limit.property}${limit.file ? ` at ${where(limit)}` : ""}: ${gain(limit.gain_seconds, limit.severity)}` : "no finding")));
  const head = element("tr", ["threads", "time", "speed-up"].map(text => element("th", text)), element("th.place", "limited by"));
  return [element("section.card", element("div.faint", "Speed-up by threads, and what each cause takes from the ideal one"),
    plot([`${Number(highest.toPrecision(3))}×`, "", ""], columns, height), legend(["speed-up", ...causes]),
    element("div.scroll", element("table.functions", element("thead", head), element("tbody", rows))), element("p", data.paying))];
}

/** @returns {Child[]} */
function regionTree() {
  const whole = largest(data.regions.map(row => total(row[4])));
  const body = element("tbody");
  const more = element("button", `Show all ${data.regions.length.toLocaleString("en")} regions`);
  const filter = Object.assign(element("input"), { type: "search", placeholder: "Find a region", ariaLabel: "Find a region" });
  /** Shows the longest of the matching rows, in the tree's order. @param {number} most */
  const fill = most => {
    const matching = data.regions.filter(row => row[1].toLowerCase().includes(filter.value.toLowerCase()));
    const shown = new Set([...matching].sort((a, b) => b[3] - a[3]).slice(0, most));
    body.replaceChildren(...matching.filter(row => shown.has(row)).map(([depth, name, count, duration, times]) => element("tr",
      styled(element("td", name), { paddingLeft: `${0.5 + Math.min(depth, 12)}rem` }),
      [count === null ? "-" : count.toLocaleString("en"), time(duration), time(total(times))].map(text => element("td", text)),
      element("td", total(times) > 0 && stack(times, whole)))));
    more.hidden = shown.size === matching.length;
  };
  filter.addEventListener("input", () => fill(FIRST_REGIONS));
  more.addEventListener("click", () => fill(Infinity));
  fill(FIRST_REGIONS);
  const head = element("thead", element("tr", ["region", "count", "inclusive", "exclusive", ""].map(text => element("th", text))));
  return [element("h2", "Regions"), element("section.card", element("div.faint", "Times add over threads"),
    data.regions.length > FIRST_REGIONS && filter, element("div.scroll", element("table", head, body)), more)];
}

/** @returns {Child[]} */
function plainThreads() {
  if (!data.roles.length) return [];
  const rows = data.roles.map(([name, count, ...times]) => element("tr", [name, count.toLocaleString("en"), ...times.map(time)].map(text => element("td", text))));
  const head = element("tr", ["role", "count", "from", "until", "CPU time", "waiting"].map(text => element("th", text)));
  const whole = total(data.concurrency.map(level => level[1]));
  const bars = data.concurrency.filter(level => level[1] >= 0.001 * whole).flatMap(([count, length]) =>
    [element("span.faint", `${count} running, ${time(length)} (${percent(length / whole)})`), stack([length], whole)]);
  return [element("h2", "Plain threads"), element("section.card", element("div.scroll", element("table.functions", element("thead", head), element("tbody", rows))),
    bars.length > 0 && element("figure", element("figcaption", "How many threads ran at once"), element("div.threads", bars)))];
}

/** @returns {Entry[]} the calls, each with its parent, and its start and width in nanoseconds */
function layOutCalls() {
  const open = [];
  let next = 0;
  return data.calls.map(([depth, name, width, kind, before]) => {
    const parent = open[depth - 1];
    const call = { depth, name, width, kind, before, parent, start: parent ? parent.next : next };
    call.next = call.start;
    if (parent) parent.next += width; else next += width;
    return open[depth] = call;
  });
}

/** @param {Entry} call @param {(outer: Entry) => boolean} test @returns {boolean} whether it or a caller passes */
const isUnder = (call, test) => Boolean(call) && (test(call) || isUnder(call.parent, test));

/** @param {number} whole @param {(name: string) => void} find @returns {HTMLElement} */
function hotFunctions(whole, find) {
  const rows = data.functions.map(([name, own, inclusive, caller]) => element("tr",
    element("td", Object.assign(element("button.link", name), { onclick: () => find(name) })),
    [time(own), percent(own / whole), time(inclusive)].map(text => element("td", text)), element("td.place", caller)));
  const head = element("tr", ["function", "own work", "share", "with callees"].map(text => element("th", text)), element("th.place", "main caller"));
  return element("div.scroll", element("table.functions", element("thead", head), element("tbody", rows)));
}

/** @param {Entry} call @returns {string} red for a call that has grown against the baseline, and blue for one that has shrunk */
function changeColour({ width, before }) {
  const strength = Math.round(100 * Math.min(1, 1.5 * Math.abs(width - before) / Math.max(width, before)));
  return `color-mix(in srgb, ${width > before ? "#f0655a" : "#6aa9e6"} ${strength}%, #e6e8ec)`;
}

/** @returns {Child[]} */
function flameGraph() {
  if (!data.calls.length) return [];
  const calls = layOutCalls();
  const whole = total(calls.filter(call => !call.parent).map(call => call.width));
  const graph = element("div.flames");
  const status = element("span.faint");
  const search = Object.assign(element("input"), { type: "search", placeholder: "Find a function", ariaLabel: "Find a function" });
  const reset = element("button", "Zoom out");
  let focus = null;
  const draw = () => {
    const { start, width } = focus || { start: 0, width: whole };
    const wanted = search.value.toLowerCase();
    /** @param {Entry} call @returns {boolean} */
    const matches = call => wanted !== "" && call.name.toLowerCase().includes(wanted);
    const shown = calls.filter(call => call.width >= NARROWEST_FLAME * width &&
      (!focus || isUnder(call, outer => outer === focus) || isUnder(focus, outer => outer === call)));
    graph.style.height = `${FLAME_HEIGHT * (largest(shown.map(call => call.depth)) + 1)}px`;
    graph.replaceChildren(...shown.map(call => Object.assign(
      styled(element(`button.${matches(call) ? "found" : call.kind}`, call.name), {
        top: `${FLAME_HEIGHT * call.depth}px`, left: `${100 * Math.max(0, call.start - start) / width}%`, width: `${100 * Math.min(1, call.width / width)}%`,
        background: data.has_old_calls && !matches(call) ? changeColour(call) : "",
      }), { title: `${call.name}: ${time(call.width)} (${percent(call.width / whole)})${data.has_old_calls ? `, was ${time(call.before)}` : ""}`, onclick: () => { focus = call; draw(); } })));
    const found = total(calls.filter(call => matches(call) && !isUnder(call.parent, matches)).map(call => call.width));
    status.textContent = wanted ? ` Matches: ${time(found)} (${percent(found / whole)})` : "";
    reset.hidden = !focus;
  };
  search.addEventListener("input", draw);
  reset.addEventListener("click", () => { focus = null; draw(); });
  draw();
  return [element("h2", "Calls"), element("section.card", element("div.faint", "The work under each call, added over threads. Click a call to zoom in.",
    data.has_old_calls && " Red calls have grown against the baseline, and blue ones have shrunk."),
    search, " ", reset, status, graph, hotFunctions(whole, name => { search.value = name; focus = null; draw(); graph.scrollIntoView({ block: "nearest" }); }))];
}

/** @returns {Child[]} */
function hotLoops() {
  const { kinds, rows } = data.loops;
  const head = element("tr", ["loop", "time", ...kinds, "vector bits", "footprint"].map(text => element("th", text)));
  const body = rows.map(([name, length, bits, footprint, ...shares]) => element("tr",
    [name, time(length), ...shares.map(share => share ? percent(share) : "-"), String(bits || "-"), footprint || "-"].map(text => element("td", text))));
  return rows.length > 0 ? [element("h2", "Hot loops"), element("section.card", element("div.faint", "The shares of each loop's samples, by the instruction that held them up"),
    element("div.scroll", element("table.functions", element("thead", head), element("tbody", body))))] : [];
}

/** @returns {Child[]} */
function traffic() {
  const { size, ranks, ranks_in_cell: group, cells } = data.traffic;
  if (!cells.length) return [];
  const side = PLOT.width / size, most = largest(cells.map(cell => cell[2]));
  /** @param {number} index @returns {string} */
  const name = index => group > 1 ? `ranks ${index * group} to ${Math.min(ranks, (index + 1) * group) - 1}` : `rank ${index}`;
  const squares = cells.map(([row, column, bytes, words, count]) => shape("rect",
    { x: PLOT.left + column * side, y: row * side, width: side, height: side, fill: colour(0), "fill-opacity": 0.1 + 0.9 * bytes / most },
    shape("title", {}, `From ${name(row)} to ${name(column)}: ${words} in ${count} message${count === 1 ? "" : "s"}`)));
  const lastSender = shape("text", { x: PLOT.left - 6, y: PLOT.width, "text-anchor": "end" }, String(ranks - 1));
  return [element("h2", "Messages between ranks"), element("section.card",
    element("div.faint", `A row for each sender and a column for each receiver. The strongest colour is ${cells.find(cell => cell[2] >= most)?.[3] ?? "no data"}. ` +
      "Collective and one-sided operations are left out."),
    plot(["from 0", "to 0", String(ranks - 1)], [...squares, lastSender], PLOT.width))];
}

document.title = `aslcheck: ${data.experiment.command || "report"}`;
document.getElementById("page").replaceChildren(element("div",
  element("h1", data.headline),
  data.real_loss && element("p", data.real_loss),
  data.experiment.gaps.map(gap => element("p", element("span.bad", "Partial: "), gap)),
  summary(), prediction(), overview(), review(), inReadingOrder().map(findingCard),
  data.notes.map(note => element("p", element("b", "Note: "), [note.message, note.advice, note.caution && `Caution: ${note.caution}`].filter(Boolean).join(" "))),
  scaling(), traffic(), plainThreads(), flameGraph(), hotLoops(), regionTree(),
  data.skipped.length > 0 && element("details.faint", element("summary", `Skipped ${data.not_looked_at}`),
    data.skipped.map(skipped => element("p", `Skipped ${skipped.property}: ${skipped.reason}.`)))));
