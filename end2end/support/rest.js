// Requests that send and get JSON.

import assert from "node:assert/strict";
import { PATIENCE_MS } from "./lifetime.js";

/** @param {string} token */
export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/**
 * One request, whatever its answer. Through a cluster's nginx, `instance` says who gave that.
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {object} [body] Makes it a `POST`, unless `init` has a method.
 * @param {RequestInit} [init]
 */
export async function ask(url, headers, body, init) {
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { ...headers, ...(body && { "content-type": "application/json" }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...init,
  });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return {
    status: response.status,
    body: /** @type {any} */ (isJson && text ? JSON.parse(text) : text),
    instance: response.headers.get("x-instance"),
    run: response.headers.get("bawwab-run"),
    cookie: response.headers.get("set-cookie")?.split(";")[0],
  };
}

/**
 * The same, but a refusal fails the test.
 * @type {typeof ask}
 */
export async function demand(url, headers, body, init) {
  const answer = await ask(url, headers, body, init);
  if (answer.status < 300) return answer;
  const request = `${init?.method ?? ""} ${url}`.trim();
  assert.fail(`${request} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
}

/**
 * The REST API, as the holder of an API key. Any refusal fails the test.
 * @param {string} url
 * @param {string} tenantId
 * @param {string} apiKey
 */
export function restClient(url, tenantId, apiKey) {
  const headers = { ...bearer(apiKey), "x-tenant-id": tenantId };
  /** @type {(method: string) => (path: string, body?: object) => Promise<any>} */
  const send = (method) => async (path, body) =>
    (await demand(url + path, headers, body, { method })).body;
  const get = send("GET");

  /** @type {(path: string) => Promise<any[]>} */
  const list = async (path) => {
    const { data, next_cursor } = await get(path);
    assert.equal(next_cursor, null, `${path} has more than one page`);
    return data;
  };

  /** @param {string} path A list, which is read a page at a time. */
  async function* everyOne(path) {
    const query = new URLSearchParams({ limit: "200" });
    for (;;) {
      const { data, next_cursor } = await get(`${path}?${query}`);
      yield* data;
      if (!next_cursor) return;
      query.set("cursor", next_cursor);
    }
  }

  /** @type {(path: string) => Promise<any[]>} */
  const listAll = (path) => Array.fromAsync(everyOne(path));

  return {
    headers,
    get,
    list,
    everyOne,
    listAll,
    post: send("POST"),
    put: send("PUT"),
    patch: send("PATCH"),
    delete: send("DELETE"),
  };
}
