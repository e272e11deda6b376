// Three instances on one empty PostgreSQL and one data folder, behind nginx in plain round robin.

import { foundTenant, serve } from "./bawwab.js";
import { runNginx } from "./nginx.js";
import { HOST, newPlace } from "./place.js";
import { newStore } from "./store.js";

/** @import { TestContext } from "node:test" */

/**
 * nginx runs at once. An instance runs from its `start`, which can be given a relay to the database.
 * @param {TestContext} t
 * @param {string[]} flags
 */
export async function newCluster(t, flags = []) {
  const store = await newStore(t, "PostgreSQL");
  const [front, ...places] = await Promise.all([0, 1, 2, 3].map(() => newPlace(t)));
  const servers = places.map(({ port }) => `server ${HOST}:${port};`).join(" ");
  const balancer = `
    upstream instances { ${servers} }
    server {
      listen ${HOST}:${front.port};
      location / {
        proxy_pass http://instances;
        proxy_set_header Host $http_host;
        add_header X-Instance $upstream_addr always;
      }
    }`;
  await runNginx(t, front, 1, balancer);

  const shared = ["--public-url", front.origin, ...flags];
  const instances = places.map(({ port, origin }) => ({
    url: origin,
    start: (database = store.database) =>
      serve(t, shared, {}, { store: { ...store, database }, port }),
  }));

  /** Makes a tenant, and gives its admin at any address. */
  const found = async () => {
    const { adminAt } = await foundTenant(store, "Acme", front.origin);
    return (url = front.origin) => adminAt(url);
  };
  return { url: front.origin, database: String(store.database), instances, found };
}
