// A PostgreSQL that one test may crash. It asks for no password, and so listens only on a socket in
// its own folder.

import { chown, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { newFolder } from "./folder.js";
import { until } from "./lifetime.js";
import { run, startProcess } from "./process.js";

// Debian keeps the server's programs off the PATH.
const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

/** @param {import("node:test").TestContext} t */
export async function startPostgres(t) {
  const versions = await readdir(DEBIAN).catch(() => []);
  const env = { PATH: `${process.env.PATH}:${DEBIAN}/${Math.max(...versions.map(Number))}/bin` };
  const cwd = await newFolder(t);
  // It refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (owner) await chown(cwd, owner.uid, owner.gid);
  const options = { cwd, ...owner };
  const fresh = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C"];
  await run("initdb", [...fresh, "--no-sync"], { env, ...options });

  const start = async () => {
    // A crash leaves the system's cache whole, so `fsync` would change nothing but the time taken.
    const settings = ["--listen_addresses=", "--fsync=off", "--log_min_messages=panic"];
    // A crash would lose commits if Bawwab did not override this one.
    const args = ["-D", "data", "-k", cwd, ...settings, "--synchronous_commit=off"];
    const started = await startProcess(t, "postgres", args, env, options);
    const isReady = () => run("pg_isready", ["-h", cwd], { env }).catch(() => false);
    await until("PostgreSQL to start", isReady);
    return started;
  };
  let server = await start();

  /** @param {string} settings */
  const reconfigure = async (settings) => {
    await writeFile(join(cwd, "data/postgresql.auto.conf"), settings);
    process.kill(Number(server.pid), "SIGHUP");
  };

  return {
    url: `postgres:///postgres?user=postgres&host=${cwd}`,
    /** Stops it in immediate mode, and gives the way to start it again. */
    async crash() {
      await server.stop("SIGQUIT");
      return async () => void (server = await start());
    },
    /** Gives the way to make it writable again. */
    async makeReadOnly() {
      await reconfigure("default_transaction_read_only = on");
      return () => reconfigure("");
    },
  };
}
