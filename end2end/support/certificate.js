import { join } from "node:path";
import { HOST } from "./place.js";
import { run } from "./process.js";

/**
 * Writes `server.crt`, which signs itself, and `server.key`. Returns the certificate's path.
 * @param {string} folder
 */
export async function issueCertificate(folder) {
  const issue = `req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=bawwab
    -addext subjectAltName=IP:${HOST} -addext basicConstraints=CA:FALSE
    -keyout server.key -out server.crt`;
  await run("openssl", issue.split(/\s+/), { cwd: folder });
  return join(folder, "server.crt");
}
