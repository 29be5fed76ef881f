// Real S3 servers on loopback, and a proxy in front of them that injects faults.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { S3 } from "@aws-sdk/client-s3";
import { programPath } from "@diag/testing";
import { onTestFinished, vi } from "vitest";

process.env.AWS_EC2_METADATA_DISABLED = "true";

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
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const client = new S3({
    endpoint,
    credentials: { ...KEYS },
    region: "us-east-1",
    forcePathStyle: true,
    maxAttempts: 1,
  });
  const takesWrites = async () => {
    await client.createBucket({ Bucket: BUCKET }).catch(() => undefined);
    await client.putObject({ Bucket: BUCKET, Key: "ready", Body: "x" });
  };
  await vi
    .waitFor(takesWrites, { timeout: 90_000, interval: 300 })
    .catch((error) => stop().then(() => Promise.reject(error)));
  return { port: ports[0], stop };
}

/**
 * Passes requests on to `port`. `interfere` may answer one itself ({ status, headers, body }), cut it ("reset"), damage
 * its body ("flip"), or change the reply's ETag ("etag").
 */
export async function startProxy(port, interfere) {
  const seen = [];
  const proxy = createServer(async (request, response) => {
    const body = await buffer(request);
    const line = `${request.method} ${request.url}`;
    const fault = interfere(line, seen.filter((earlier) => earlier === line).length, request.headers);
    seen.push(line);
    if (fault === "reset") return request.socket.destroy();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    if (fault === "flip") body[0] ^= 1;
    const onward = send({
      host: "127.0.0.1",
      port,
      method: request.method,
      path: request.url,
      headers: request.headers,
      agent: false,
    });
    onward.on("response", (reply) =>
      reply.pipe(
        response.writeHead(reply.statusCode, {
          ...reply.headers,
          ...(fault === "etag" && { etag: `"${"a".repeat(32)}"` }),
        }),
      ),
    );
    onward.on("error", () => response.destroy()).end(body);
  });
  const endpoint = `http://127.0.0.1:${await listening(proxy)}`;
  onTestFinished(() => proxy.close().closeAllConnections());
  return { endpoint, seen };
}
