// Tables of figures, in Markdown.

/** @typedef {string | number | undefined} Cell What was not measured is blank. */

export const { format } = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

/**
 * @param {string[]} heading
 * @param {Cell[][]} rows
 */
export function printTable(heading, rows) {
  /** @param {Cell} cell */
  const show = (cell = "") => (typeof cell === "number" ? format(cell) : cell);
  const texts = [heading, ...rows].map((cells) => heading.map((_, at) => show(cells[at])));
  const widths = heading.map((_, at) => Math.max(...texts.map((cells) => cells[at].length)));
  const rule = widths.map((width) => "-".repeat(width));
  const lines = texts
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`);
  console.log(`\n${lines.join("\n")}\n`);
}
