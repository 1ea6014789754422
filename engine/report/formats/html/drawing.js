// What the pages draw with. All text enters the page through text nodes, so nothing in a name can become markup.
"use strict";

/** @typedef {(number|null)[]} Times nanoseconds for each of data.groups */
/** @typedef {Node|string|false|null|undefined} Child */
/** @typedef {Record<string, any>} Entry a part of the JSON report */

/** @type {Entry} */
const data = JSON.parse(document.getElementById("data").textContent);
const PLOT = { width: 360, height: 84, left: 48 };

/** @param {string} tag may carry classes, as in "p.faint" @param {...(Child|Child[])} children @returns {HTMLElement} */
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {string} tag @param {Record<string, string|number>} attributes @param {...(Child|Child[])} children @returns {SVGElement} */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {HTMLElement} node @param {Record<string, string>} style @returns {HTMLElement} */
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

/** @param {number|null} nanoseconds @returns {string} */
function time(nanoseconds) {
  if (nanoseconds === null) return "-";
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => Math.abs(nanoseconds) >= 0.9995 * size) || [1, "ns"];
  return nanoseconds ? `${Number((nanoseconds / size).toPrecision(3))}\u00a0${unit}` : "0";
}

/** @param {number} share @returns {string} */
const percent = share => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
/** @param {number} seconds @param {number} severity @returns {string} */
const gain = (seconds, severity) => `${time(seconds * 1e9)} (${percent(severity)})`;
/** @param {Times} times @returns {number} */
const total = times => times.reduce((sum, part) => sum + part, 0);
/** @param {number[]} numbers @returns {number} never zero, so that it can divide */
const largest = numbers => numbers.reduce((most, number) => Math.max(most, number), 1e-9);
/** @param {number} index @returns {string} */
const colour = index => `var(--c${index % 8})`;

/** @param {(string|false)[]} labels in the order of the colours @returns {HTMLElement} */
function legend(labels) {
  return element("div.legend", labels.map((label, i) => label && element("span", styled(element("i"), { background: colour(i) }), label)));
}

/** @param {string[]} labels top, bottom left and bottom right @param {SVGElement[]} marks @param {number} [height] @returns {SVGElement} */
function plot([top, first, last], marks, height = PLOT.height) {
  const right = PLOT.left + PLOT.width;
  return shape("svg", { viewBox: `0 -6 ${right + 4} ${height + 24}`, role: "img" },
    shape("path", { class: "axis", fill: "none", d: `M${PLOT.left} 0V${height}H${right}` }),
    shape("text", { x: PLOT.left - 6, y: 5, "text-anchor": "end" }, top),
    shape("text", { x: PLOT.left, y: height + 14 }, first),
    shape("text", { x: right, y: height + 14, "text-anchor": "end" }, last), marks);
}
