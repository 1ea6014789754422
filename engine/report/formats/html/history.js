// Draws a history, with drawing.js.

/** @param {Entry} workload @returns {Child[]} */
function workloadCard({ name, versions, shifts }) {
  const height = 2 * PLOT.height;
  const highest = largest(versions.map(version => version.seconds));
  const step = PLOT.width / versions.length;
  /** @param {string} cause @returns {number} */
  const sumOf = cause => total(versions.map(version => version.causes[cause] || 0));
  const causes = [...new Set(versions.flatMap(version => Object.keys(version.causes)))].sort((a, b) => sumOf(b) - sumOf(a)).slice(0, 7);
  const columns = versions.map((version, i) => {
    const losses = causes.map(cause => version.causes[cause] || 0);
    let y = height;
    return shape("g", {}, shape("title", {}, `${version.name}: ${time(1e9 * version.seconds)}`),
      [Math.max(0, version.seconds - total(losses)), ...losses].map((seconds, j) => seconds > 0 && shape("rect",
        { x: PLOT.left + i * step, y: (y -= height * seconds / highest), width: step * (step > 4 ? 0.85 : 1.05), height: height * seconds / highest, fill: colour(j) })));
  });
  const marks = shifts.map(({ first, last, is_slower }) => shape("path",
    { d: `M${PLOT.left + first * step} ${height}V-4H${PLOT.left + (last + 1) * step}`, fill: "none", stroke: is_slower ? "var(--bad)" : "var(--good)", "stroke-width": 1.5 }));
  return [element("h2", name), element("section.card.wide",
    plot([time(1e9 * highest), versions[0].date.slice(0, 10), versions[versions.length - 1].date.slice(0, 10)], [...columns, ...marks], height),
    legend(["the rest of the time", ...causes]),
    shifts.length > 0 ? element("ul", shifts.map(shift => element(shift.is_slower ? "li.worse" : "li.better", shift.words))) : element("p.faint", "No lasting change was found."))];
}

document.title = "aslcheck: history";
document.getElementById("page").replaceChildren(element("div", element("h1", "Times and their causes, by version"), data.workloads.flatMap(workloadCard)));
