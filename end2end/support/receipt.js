// Checks a call's receipt as an outsider would, with nothing of Bawwab's. It follows C2SP's
// signed-note and tlog-checkpoint, and section 2.1.3.2 of RFC 9162.

import { createHash, createPublicKey, verify } from "node:crypto";

/** @typedef {{salt: string, json: string} | null} Salted */
/** @typedef {Record<"arguments" | "result" | "detail", Salted>} Values */
/** @typedef {Values & {statement: string, index: number, proof: string[], checkpoint: string}} Receipt */

/** @type {(...parts: (string | Buffer)[]) => Buffer} */
const sha256 = (...parts) =>
  parts.reduce((all, it) => all.update(it), createHash("sha256")).digest();
const bytes = (/** @type {string} */ base64) => Buffer.from(base64, "base64");

/**
 * Gives the statement that a receipt proves, or throws.
 * @param {Receipt} receipt
 * @param {string} key One of the published lines: `name+id+key`.
 */
export function verifyReceipt(receipt, key) {
  const [, name, id, encoded] = key.match(/^([^+]+)\+([0-9a-f]{8})\+(.+)$/) ?? [];
  const x = bytes(encoded).subarray(1).toString("base64url");
  const ed25519 = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const [text, signatures] = receipt.checkpoint.split(/(?<=\n)\n/);
  const [origin, size, root] = text.split("\n");
  const isSigned = signatures.split("\n").some((line) => {
    const signed = bytes(line.split(`— ${name} `)[1] ?? "");
    const isByKey = signed.toString("hex", 0, 4) === id;
    return isByKey && verify(null, Buffer.from(text), ed25519, signed.subarray(4));
  });
  if (origin !== name || !isSigned) throw new Error("The key has not signed the checkpoint.");

  let [hash, at, last] = [sha256("\x00", receipt.statement), receipt.index, Number(size) - 1];
  let fits = at >= 0 && at <= last;
  for (const sibling of receipt.proof.map(bytes)) {
    fits &&= last > 0;
    // The last node of a level rises by itself until it is a right child.
    while (at === last && at > 0 && at % 2 === 0) at = last = at / 2;
    hash = at % 2 ? sha256("\x01", sibling, hash) : sha256("\x01", hash, sibling);
    [at, last] = [Math.floor(at / 2), Math.floor(last / 2)];
  }
  if (!fits || last > 0 || !hash.equals(bytes(root))) throw new Error("It is not in the log.");

  const statement = JSON.parse(receipt.statement);
  for (const part of /** @type {const} */ (["arguments", "result", "detail"])) {
    if (!receipt[part]) continue;
    const salt = bytes(receipt[part].salt);
    const digest = salt.length === 32 && sha256(salt, receipt[part].json).toString("base64");
    if (digest !== statement[part]) throw new Error(`The digest of "${part}" differs.`);
  }
  return statement;
}
