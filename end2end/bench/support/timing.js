// Timing, and comparing fairly.

/** @param {number[]} samples */
export function median(samples) {
  const [sorted, middle] = [Float64Array.from(samples).sort(), (samples.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * In milliseconds.
 * @param {() => Promise<unknown>} work
 */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/**
 * The median for each subject. They take turns, so that a busy moment slows each alike.
 * @template T
 * @param {T[]} subjects
 * @param {number} turns
 * @param {(subject: T) => number | Promise<number>} measure
 */
export async function medians(subjects, turns, measure) {
  const samples = subjects.map(() => /** @type {number[]} */ ([]));
  for (let turn = 0; turn < turns; turn++) {
    for (const [at, subject] of subjects.entries()) samples[at].push(await measure(subject));
  }
  return samples.map(median);
}
