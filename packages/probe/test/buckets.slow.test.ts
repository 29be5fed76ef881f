import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mapLimited } from "@diag/calls";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { checkRun, openRecorder, pruneRun, serveRun, syncRun } from "../src/index.ts";
import { openStore } from "../src/node/store/open-store.ts";
import { BucketClient } from "../src/node/store/s3/client.ts";
import { bucketSettings } from "../src/node/store/s3/settings.ts";
import { card, eventually, isUncovered, noise, served, shownPictures, shows } from "./pages.ts";
import { BUCKET, KEYS, startProxy, startServer } from "./s3-servers.ts";
import { bytes, image, itemsOf, newRun, recordedRun } from "./tensors.ts";

const NO_FILES = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/no/config",
  AWS_SHARED_CREDENTIALS_FILE: "/no/credentials",
};
const WITH_KEYS = { ...NO_FILES, AWS_ACCESS_KEY_ID: KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey };

function useEnvironment(variables) {
  for (const name of Object.keys(process.env).filter((one) => one.startsWith("AWS_"))) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

function fileWith(content) {
  const path = join(scratchDir(), "file");
  writeFileSync(path, content);
  return path;
}

// These only sign addresses, and connect to nothing.
describe("bucket settings", () => {
  const signed = async (location, options) =>
    new BucketClient(location, await bucketSettings(location, options)).signedUrl("x");

  test.each([
    ["s3://b-1/p", { region: "eu-west-1" }, "https://b-1.s3.eu-west-1.amazonaws.com/p/x"],
    ["s3://b-1", { region: "cn-north-1" }, "https://b-1.s3.cn-north-1.amazonaws.com.cn/x"],
    ["s3://a.b", {}, "https://s3.us-east-1.amazonaws.com/a.b/x"],
    ["s3://b-1/p", { endpoint: "http://127.0.0.1:9000" }, "http://127.0.0.1:9000/b-1/p/x"],
    ["oss://b-1/p", { region: "cn-beijing" }, "https://b-1.oss-cn-beijing.aliyuncs.com/p/x"],
    ["s3://b-1/p", { endpoint: "oss-cn-beijing-internal.aliyuncs.com" }, "https://b-1.oss-cn-beijing.aliyuncs.com/p/x"],
    ["oss://b-1/p", { customDomain: "runs.example.cn" }, "https://runs.example.cn/p/x"],
  ])("%s with %j is at %s", async (location, options, url) => {
    useEnvironment(WITH_KEYS);
    expect((await signed(location, options)).split("?")[0]).toBe(url);
  });

  test("a profile gives keys by a process, a region and a service's endpoint, from a file saved on Windows too", async () => {
    const keys = fileWith('{"Version":1,"AccessKeyId":"id","SecretAccessKey":"s"}');
    const lines = [
      "\ufeff[profile lab]",
      "region = r1 # near",
      "services = own",
      `credential_process = cat ${keys}`,
      "[services own]",
      "s3 =",
      "  endpoint_url = http://127.0.0.1:1",
    ];
    useEnvironment({ ...NO_FILES, AWS_CONFIG_FILE: fileWith(lines.join("\r\n")) });
    expect(await signed("s3://b-1", { profile: "lab" })).toMatch(
      /^http:\/\/127.0.0.1:1\/b-1\/x\?.*Credential=id%2F\d+%2Fr1/,
    );
    await expect(signed("s3://b-1", { endpoint: "http://127.0.0.1:1" })).rejects.toMatchObject({
      code: "no_credentials",
    });
  });

  test("names may be in upper case, and a services section must be there", async () => {
    const config = "[default]\nREGION=r2\nAWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY=s\n[profile lab]\nservices=typo";
    useEnvironment({ ...NO_FILES, AWS_CONFIG_FILE: fileWith(config) });
    expect(await signed("s3://b-1", { endpoint: "http://127.0.0.1:1" })).toMatch(/Credential=id%2F\d+%2Fr2/);
    await expect(signed("s3://b-1", { profile: "lab" })).rejects.toThrow("[services typo]");
  });
});

const refusal = (status, code, headers) => ({ status, headers, body: `<Error><Code>${code}</Code></Error>` });

const contentsOf = (run) =>
  Object.fromEntries(
    readdirSync(run, { recursive: true })
      .filter((name) => statSync(join(run, name)).isFile())
      .map((name) => [name, readFileSync(join(run, name), "base64")]),
  );
const smallRun = () =>
  recordedRun([0, 1], 2, (step, rank) => ({ loss: step, samples: image(bytes([2, 8, 8, 3], step + 2 * rank)) }));

for (const program of ["weed", "rclone"]) {
  describeWith([program], `runs in a bucket of ${program}`, () => {
    let server = { port: 0, stop() {} };
    let location = "";
    const direct = () => ({ bucket: { endpoint: `http://127.0.0.1:${server.port}` } });
    beforeAll(async () => {
      server = await startServer(program);
    });
    afterAll(() => server.stop());
    beforeEach(({ task }) => {
      location = `s3://${BUCKET}/${task.id}/fox [é] + & #1`;
      useEnvironment(WITH_KEYS);
    });

    test("a sync gets through errors, cut connections, damage and empty confirmations, and comes back the same", async () => {
      const faults = [
        { status: 503, body: "<Error><Code>SlowDown</Code></Error>" },
        "reset",
        "flip",
        { status: 200, body: "" },
      ];
      const { endpoint } = await startProxy(server.port, (line, earlier) =>
        line.startsWith("PUT") ? faults[earlier] : faults.slice(0, 1)[earlier],
      );
      const [run, back] = [await smallRun(), newRun()];
      expect(await syncRun(run, location, { bucket: { endpoint } })).toMatchObject({ steps: 2, files: 12, skipped: 0 });
      await syncRun(location, back, direct());
      expect(contentsOf(back)).toEqual(contentsOf(run));
    });

    test("a sync that fails says which file, leaves no record without its media, and resumes", async () => {
      const { endpoint } = await startProxy(
        server.port,
        (line) =>
          /^PUT .*step-1.*rank-1.*png/.test(line) && { status: 403, body: "<Error><Code>AccessDenied</Code></Error>" },
      );
      const run = await smallRun();
      await expect(syncRun(run, location, { bucket: { endpoint } })).rejects.toMatchObject({
        code: "permission_denied",
        message: expect.stringMatching(/step-1\/rank-1.*png: the bucket answered 403 AccessDenied/),
      });
      expect(
        (await (await openStore(location, direct())).list("train/step-1")).files.filter((name) =>
          name.endsWith(".json"),
        ),
      ).toEqual([]);
      expect(await syncRun(run, location, direct())).toMatchObject({ files: 4, skipped: 8 });
    });

    test("a large file goes in parts, an error inside a 200 is an error, and parts that arrived are not sent again", async () => {
      const content = Buffer.alloc(11 * 2 ** 20, "three parts");
      const upload = async (interfere) => {
        const { endpoint, seen } = await startProxy(server.port, interfere);
        const store = await openStore(location, { bucket: { endpoint, partBytes: 5 * 2 ** 20 } });
        return [
          await store.write("big.npy", content).catch(({ code }) => code),
          seen.filter((line) => line.includes("partNumber")).length,
        ];
      };
      expect(
        await upload(
          (line) => /^POST .*uploadId/.test(line) && { status: 200, body: "<Error><Code>InvalidPart</Code></Error>" },
        ),
      ).toEqual(["bucket_error", 3]);
      expect(await upload(() => undefined)).toEqual([undefined, 0]);
      expect(Buffer.compare(await (await openStore(location, direct())).read("big.npy"), content)).toBe(0);
    });

    test("a listing goes on past its first page", async () => {
      const store = await openStore(location, direct());
      await mapLimited([...new Array(1005).keys()], 8, (index) => store.write(`many/${index}.json`, "1"));
      expect((await store.list("many")).files).toHaveLength(1005);
    });

    test("a run is recorded to, checked in, viewed from and pruned in the bucket, with addresses signed on request", async () => {
      const recorder = await openRecorder(location, direct());
      await recorder.save(0, { loss: 1 });
      const [{ file }] = itemsOf(
        await recorder.save(1, { samples: image(bytes([8, 8, 3])), loss: Number.NaN }),
        "samples",
      );
      expect((await checkRun(location, direct())).findings).toMatchObject([{ kind: "non_finite", firstStep: 1 }]);

      const viewer = await serveRun(location, direct());
      onTestFinished(() => viewer.close());
      const [page, media] = await Promise.all([
        fetch(viewer.url).then((reply) => reply.text()),
        fetch(`${viewer.url}run-0/${file}`),
      ]);
      expect([media.status, media.url, (await media.bytes())[0]]).toEqual([
        200,
        expect.stringContaining("X-Amz-Expires=900"),
        0xff,
      ]);
      expect(page + media.url).not.toContain(KEYS.secretAccessKey);

      const store = await openStore(location, direct());
      await store.write("train/step-0/model.safetensors", "weights");
      await pruneRun(location, { ...direct(), keepLast: 1, apply: true });
      expect((await checkRun(location, direct())).findings).toMatchObject([{ firstStep: 1 }]);
      expect((await store.list("train/step-0")).files).toEqual(["model.safetensors"]);
    });

    test("a sync follows the bucket to its region, and takes ETags that are no MD5", async () => {
      const elsewhere = refusal(400, "AuthorizationHeaderMalformed", { "x-amz-bucket-region": "us-east-1" });
      const { endpoint } = await startProxy(server.port, (_, __, { authorization }) =>
        authorization.includes("/us-east-1/") ? "etag" : elsewhere,
      );
      expect(await syncRun(await smallRun(), location, { bucket: { endpoint, region: "eu-west-1" } })).toMatchObject({
        files: 12,
        failed: 0,
      });
    });

    test("a followed sync outlasts keys that expire and a bucket that refuses, and says so", async () => {
      const keysWith = (id) => `[default]\naws_access_key_id=${id}\naws_secret_access_key=${KEYS.secretAccessKey}`;
      const keys = fileWith(keysWith(KEYS.accessKeyId));
      useEnvironment({ ...NO_FILES, AWS_SHARED_CREDENTIALS_FILE: keys });
      let fault: unknown;
      const { endpoint } = await startProxy(server.port, (_, __, { authorization }) =>
        authorization.includes("=old/") ? refusal(400, "ExpiredToken") : fault,
      );
      const [run, stop, told] = [newRun(), new AbortController(), []];
      const recorder = await openRecorder(run);
      const arrives = (steps) =>
        vi.waitFor(async () => expect((await checkRun(location, direct())).steps).toBe(steps), {
          timeout: 60_000,
          interval: 300,
        });
      await recorder.save(0, { loss: 1 });
      const following = syncRun(run, location, {
        bucket: { endpoint },
        follow: true,
        signal: stop.signal,
        onWarning: (one) => told.push(one),
      });
      await arrives(1);
      writeFileSync(keys, keysWith("old"));
      fault = refusal(400, "ExpiredToken");
      await recorder.save(1, { loss: 1 });
      await vi.waitFor(
        () => expect(told).toMatchObject([{ message: expect.stringContaining("The keys have expired") }]),
        60_000,
      );
      fault = undefined;
      writeFileSync(keys, keysWith(KEYS.accessKeyId));
      await arrives(2);
      stop.abort();
      expect((await following).steps).toBe(2);
    });

    test("keys that cannot list start a run, and resume it", async () => {
      const written = new Set();
      const { endpoint } = await startProxy(server.port, (line) => {
        const [method, path] = line.split(/[ ?]/);
        if (method === "PUT") written.add(path);
        return !written.has(path) && refusal(403, "AccessDenied");
      });
      const run = await smallRun();
      expect(await syncRun(run, location, { bucket: { endpoint } })).toMatchObject({ files: 12 });
      expect(await syncRun(run, location, { bucket: { endpoint } })).toMatchObject({ files: 0, skipped: 12 });
      await expect(checkRun(location, { bucket: { endpoint } })).rejects.toMatchObject({ code: "permission_denied" });
    });

    test("a missing bucket and a wrong clock are named", async () => {
      await expect(
        syncRun(await smallRun(), "s3://absent/run", {
          bucket: { endpoint: (await startProxy(server.port, () => refusal(404, "NoSuchBucket"))).endpoint },
        }),
      ).rejects.toThrow("The bucket does not exist");
      const { endpoint } = await startProxy(server.port, () => refusal(403, "RequestTimeTooSkewed"));
      await expect(checkRun(location, { bucket: { endpoint } })).rejects.toThrow("clock is too far");
    });

    test("a wrong secret is refused, and is not repeated", async () => {
      vi.stubEnv("AWS_SECRET_ACCESS_KEY", "wrong-secret");
      const { message } = await syncRun(await smallRun(), location, direct()).catch((error) => error);
      expect(message).toMatch(/the bucket answered 40\d/);
      expect(message).not.toContain("wrong-secret");
    });
  });
}

describeWith(["rclone", "chromium"], "a run in a bucket, in Chromium", () => {
  test("is followed, and a finding leads to its picture, which the browser fetches from the bucket", async () => {
    const server = await startServer("rclone");
    onTestFinished(() => server.stop());
    useEnvironment(WITH_KEYS);
    const [location, endpoint] = [`s3://${BUCKET}/fox é`, `http://127.0.0.1:${server.port}`];
    const recorder = await openRecorder(location, { bucket: { endpoint } });
    const save = (step, nanAt) => recorder.save(step, { loss: 5 - step, samples: image(noise([8, 8], step, nanAt)) });
    await save(0);
    await save(1, [9]);
    const { page, errors } = await openPage((await served(location, { bucket: { endpoint } })).url);
    await eventually(() => shownPictures(page), ["0 1 0"]);
    const fromBucket = page.waitForResponse(
      (reply) => reply.url().startsWith(endpoint) && reply.url().includes("step-2"),
    );
    await save(2);
    expect((await fromBucket).status()).toBe(200);
    await shows(page, `${card("loss")} .value`, ["3"]);
    await page.click(".finding");
    await eventually(() => page.locator(".marked .faulty .shown").evaluate(isUncovered), true);
    expect([await shownPictures(page), errors]).toEqual([["0 1 0"], []]);
  });
});
