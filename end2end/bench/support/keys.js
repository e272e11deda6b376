// Hashing and sealing as server/store/src/keys does, for data whose key was never rotated.

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "../../support/store.js";

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** @type {(key: Buffer, text: string) => Buffer} */
const hmac = (key, text) => createHmac("sha256", key).update(text).digest();

/** @param {import("../../support/store.js").Store} store */
export async function keysOf(store) {
  const root = Buffer.from((await readFile(join(store.data, "secret_key"), "utf8")).trim(), "hex");
  const [hashing, wrapping, sealing, recording] = [
    "hashing",
    "wrapping",
    "sealing",
    "recording",
  ].map((purpose) => hmac(root, purpose));
  const [, , wrapped] = (await sql(store, "SELECT record_secret FROM installation")).split(".");
  const inner = decrypt(wrapping, Buffer.from(wrapped, "base64"), "v2.");
  const recordSecret = decrypt(sealing, inner, "record secret").toString();
  // Each payload has a key of its own, so one nonce serves them all.
  const nonce = randomBytes(NONCE_BYTES);

  return {
    /** @type {(purpose: string, value: unknown) => string} */
    hash: (purpose, value) => hmac(hashing, `${purpose}\n${JSON.stringify(value)}`).toString("hex"),

    /** @type {(tenant: string, id: string, column: string, value: object) => string} */
    seal(tenant, id, column, value) {
      const key = hmac(recording, `${recordSecret}${tenant} ${id} ${column}`);
      const cipher = createCipheriv(CIPHER, key, nonce);
      const encrypted = cipher.update(JSON.stringify(value));
      const bytes = Buffer.concat([nonce, encrypted, cipher.final(), cipher.getAuthTag()]);
      return `0.${bytes.toString("base64").slice(0, Math.ceil((bytes.length * 4) / 3))}`;
    },
  };
}

/** @type {(key: Buffer, bytes: Buffer, context: string) => Buffer} */
function decrypt(key, bytes, context) {
  const cipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
  cipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
}
