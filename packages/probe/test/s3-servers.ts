// Real S3 servers on loopback, and a proxy in front of them that injects faults.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { programPath } from "@diag/testing";
import { AwsClient } from "aws4fetch";
import { onTestFinished, vi } from "vitest";

export const KEYS = { accessKeyId: "testkey", secretAccessKey: "testsecret" };
export const BUCKET = "runs";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map(listening));
  for (const server of servers) server.close();
  return ports;
}

const ARGUMENTS = {
  rclone(folder, [port]) {
    mkdirSync(join(folder, BUCKET));
    return [
      "serve",
      "s3",
      "--config",
      "/dev/null",
      "--addr",
      `127.0.0.1:${port}`,
      "--auth-key",
      Object.values(KEYS).join(),
      folder,
    ];
  },
  weed(folder, ports) {
    const credentials = [{ accessKey: KEYS.accessKeyId, secretKey: KEYS.secretAccessKey }];
    writeFileSync(
      join(folder, "s3.json"),
      JSON.stringify({ identities: [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }] }),
    );
    const portFlags = ["s3", "master", "volume", "filer"].flatMap((part, index) => [
      `-${part}.port=${ports[index]}`,
      `-${part}.port.grpc=${ports[index + 4]}`,
    ]);
    // Without the two addresses, it listens on the machine's outside one.
    const flags =
      "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3 -s3.port.iceberg=0 -master.volumeSizeLimitMB=64 -volume.max=16";
    return ["server", `-dir=${folder}`, `-s3.config=${join(folder, "s3.json")}`, ...flags.split(" "), ...portFlags];
  },
};

/** Starts "rclone" or "weed" with one empty bucket. */
export async function startServer(program) {
  const [folder, ports] = [mkdtempSync(join(tmpdir(), "diag-s3-")), await freePorts(8)];
  const child = spawn(programPath(program), ARGUMENTS[program](folder, ports), { stdio: "ignore", cwd: folder });
  const stop = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
    rmSync(folder, { recursive: true, force: true });
  };
  const client = new AwsClient({ ...KEYS, service: "s3", region: "us-east-1", retries: 0 });
  const put = (path) =>
    client.fetch(`http://127.0.0.1:${ports[0]}/${path}`, { method: "PUT", body: path === BUCKET ? "" : "x" });
  const takesWrites = async () => {
    await put(BUCKET);
    if (!(await put(`${BUCKET}/ready`)).ok) throw new Error(`${program} takes no writes yet`);
  };
  await vi
    .waitFor(takesWrites, { timeout: 90_000, interval: 300 })
    .catch((error) => stop().then(() => Promise.reject(error)));
  return { port: ports[0], stop };
}

/**
 * Passes requests on to `port`. `interfere` may answer one itself ({ status, body }), cut it ("reset"), or damage
 * its body ("flip").
 */
export async function startProxy(port, interfere) {
  const seen = [];
  const proxy = createServer(async (request, response) => {
    const body = await buffer(request);
    const line = `${request.method} ${request.url}`;
    const fault = interfere(line, seen.filter((earlier) => earlier === line).length);
    seen.push(line);
    if (fault === "reset") return request.socket.destroy();
    if (fault?.status) return response.writeHead(fault.status).end(fault.body);
    if (fault === "flip") body[0] ^= 1;
    const onward = send({
      host: "127.0.0.1",
      port,
      method: request.method,
      path: request.url,
      headers: request.headers,
      agent: false,
    });
    onward.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    onward.on("error", () => response.destroy()).end(body);
  });
  const endpoint = `http://127.0.0.1:${await listening(proxy)}`;
  onTestFinished(() => proxy.close().closeAllConnections());
  return { endpoint, seen };
}
