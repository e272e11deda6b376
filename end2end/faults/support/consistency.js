// Checks that one checkpoint extends another, by section 2.1.4.2 of RFC 9162.

import { createHash } from "node:crypto";

/** @type {(left: Buffer, right: Buffer) => Buffer} */
const parent = (left, right) =>
  createHash("sha256").update("\x01").update(left).update(right).digest();

/** @param {string} checkpoint */
function readTree(checkpoint) {
  const [, size, root] = checkpoint.split("\n");
  return { size: Number(size), root: Buffer.from(root, "base64") };
}

/**
 * @param {string} earlier A checkpoint with at least one entry.
 * @param {string} later
 * @param {string[]} proof
 */
export function isConsistent(earlier, later, proof) {
  const [old, now] = [readTree(earlier), readTree(later)];
  if (old.size >= now.size) return old.size === now.size && old.root.equals(now.root);

  /** @type {Buffer[]} */
  const path = proof.map((hash) => Buffer.from(hash, "base64"));
  // A whole tree is a node of the later one, and the proof leaves it out.
  if ((old.size & (old.size - 1)) === 0) path.unshift(old.root);
  let [at, last, oldHash, newHash] = [old.size - 1, now.size - 1, path[0], path[0]];
  const rise = () => ([at, last] = [at >> 1, last >> 1]);
  while (at % 2 === 1) rise();
  for (const sibling of path.slice(1)) {
    if (last === 0) return false;
    if (at % 2 === 1 || at === last) {
      [oldHash, newHash] = [parent(sibling, oldHash), parent(sibling, newHash)];
      while (at % 2 === 0 && at > 0) rise();
    } else {
      newHash = parent(newHash, sibling);
    }
    rise();
  }
  return last === 0 && oldHash.equals(old.root) && newHash.equals(now.root);
}
