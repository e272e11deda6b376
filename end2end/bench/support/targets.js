// Targets, and whether figures meet them. Each verdict is also kept for the table that `run.js`
// prints at the end.

import { appendFileSync } from "node:fs";
import { basename } from "node:path";
import { format } from "./table.js";

/**
 * @typedef {{text: string, of?: string, isMet: (value: number) => boolean}} Goal
 *
 * @typedef {object} Verdict
 * @property {string} bench
 * @property {string} name
 * @property {string} [figure]
 * @property {string} [target]
 * @property {"yes" | "NO" | "not measured"} met
 */

/** @type {(bound: number, of?: string) => Goal} With `of`, the bound is a multiple of that. */
export const atLeast = (bound, of) => ({
  text: `≥ ${format(bound)}`,
  of,
  isMet: (it) => it >= bound,
});
/** @type {typeof atLeast} */
export const atMost = (bound, of) => ({
  text: `≤ ${format(bound)}`,
  of,
  isMet: (it) => it <= bound,
});

/**
 * Keeps the verdict, and gives the cells under "Target" and "Met".
 * @param {string} name What the figure is, to someone who reads only the last table.
 * @param {Goal} goal
 * @param {number} [value]
 * @param {number} [base] The figure that the goal is a multiple `of`, unless `value` is a ratio.
 */
export function judge(name, { text, of, isMet }, value = NaN, base = 1) {
  const judged = of ? value / base : value;
  const target = of ? `${text}× ${of}` : text;
  const bench = basename(process.argv[1], ".js");
  /** @type {Verdict} */
  const verdict = Number.isFinite(judged)
    ? { bench, name, figure: format(judged), target, met: isMet(judged) ? "yes" : "NO" }
    : { bench, name, target, met: "not measured" };
  // Each bench file runs in a process of its own.
  const file = process.env.BENCH_VERDICTS;
  if (file) appendFileSync(file, `${JSON.stringify(verdict)}\n`);
  return [target, verdict.met];
}
