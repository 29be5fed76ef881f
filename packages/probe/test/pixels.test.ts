import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { diskSource } from "@diag/io/node";
import { describeWith, programPath } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { chooseLayout } from "../src/analyse/pixels/layout.ts";
import { readTensorFile } from "../src/formats/tensor-file.ts";
import { addFile, checkRun, encodeRun, openRecorder, probe, readStep } from "../src/index.ts";
import { bytes, fixture, floats, image, itemsOf, newRun, pendingRun, pixelsOf, ramp } from "./tensors.ts";

test("PNG round-trips exactly from every layout, stride and offset", async () => {
  const run = newRun();
  const recorder = await openRecorder(run, { format: "png" });
  const sizes = fc.record({
    B: fc.integer({ min: 1, max: 2 }),
    C: fc.constantFrom(1, 3, 4),
    H: fc.integer({ min: 1, max: 6 }),
    W: fc.integer({ min: 1, max: 6 }),
  });
  const order = fc.shuffledSubarray([..."BCHW"], { minLength: 4 });
  const property = fc.asyncProperty(
    sizes,
    order,
    order,
    fc.nat(2),
    fc.boolean(),
    async (size, named, stored, gap, asFloat) => {
      const stride = {};
      let length = 1;
      for (const axis of stored) [stride[axis], length] = [length, length * size[axis] + gap];
      const storage = bytes([length + gap]).data;
      const data = asFloat
        ? { dtype: "float64", data: Float64Array.from(storage, (byte) => byte / 127.5 - 1) }
        : { dtype: "uint8", data: storage };
      const tensor = {
        ...data,
        shape: named.map((axis) => size[axis]),
        strides: named.map((axis) => stride[axis]),
        offset: gap,
      };
      const items = itemsOf(
        await recorder.save(0, { x: image(tensor, { layout: named.join(""), range: asFloat ? [-1, 1] : undefined }) }),
      );
      expect(items).toHaveLength(size.B);
      for (const [b, { file }] of items.entries()) {
        const at = (index) =>
          b * stride.B +
          Math.floor(index / size.C / size.W) * stride.H +
          (Math.floor(index / size.C) % size.W) * stride.W +
          (index % size.C) * stride.C;
        expect([...(await pixelsOf(run, file)).data]).toEqual(
          Array.from({ length: size.H * size.W * size.C }, (_, index) => storage[gap + at(index)]),
        );
      }
    },
  );
  await fc.assert(property, { numRuns: 60 });
});

test.each([
  ["image", [8, 6], "HW"],
  ["image", [8, 6, 3], "HWC"],
  ["image", [2, 2, 3], "HWC"],
  ["image", [3, 8, 6], "CHW"],
  ["image", [2, 8, 6], "BHW"],
  ["image", [4, 8, 6], "BHW?"],
  ["image", [4, 8, 6, 3], "BHWC"],
  ["image", [3, 3, 8, 6], "BCHW"],
  ["image", [3, 8, 3], "ambiguous_layout"],
  ["image", [2, 3, 8, 4], "ambiguous_layout"],
  ["image", [2, 16, 8, 6], "bad_layout"],
  ["image", [8], "bad_layout"],
  ["video", [4, 16, 16], "FHW"],
  ["video", [4, 16, 16, 3], "FHWC"],
  ["video", [8, 3, 16, 16], "FCHW"],
  ["video", [4, 3, 16, 16], "FCHW?"],
  ["video", [3, 8, 16, 16], "CFHW"],
  ["video", [2, 8, 16, 16], "BFHW"],
  ["video", [2, 3, 8, 16, 16], "BCFHW"],
  ["video", [2, 3, 3, 16, 16], "ambiguous_layout"],
])("%s of shape %j is %s", (kind, shape, expected) => {
  const choose = () => chooseLayout(shape, kind, undefined, "x");
  if (expected.endsWith("_layout"))
    expect(choose).toThrow(expect.objectContaining({ code: expected, message: expect.stringContaining("--layout") }));
  else expect(choose().layout + (choose().warning ? "?" : "")).toBe(expected);
});

describe("ranges", () => {
  /** Saves each tensor at a step of its own, and gives its range, its first and last pixels and the warnings. */
  async function saved(...probes) {
    const run = newRun();
    const results = [];
    for (const [step, value] of probes.entries()) {
      const merged = await (await openRecorder(run, { format: "png" })).save(step, { x: value });
      const { data } = await pixelsOf(run, itemsOf(merged)[0].file);
      results.push([
        itemsOf(merged)[0].range,
        data[0],
        data.at(-1),
        ...new Set(merged.warnings.map(({ code }) => code)),
      ]);
    }
    return results;
  }

  test.each([
    [0.4, 0.6, [[0, 1], 102, 153]],
    [-0.04, 1.05, [[0, 1], 0, 255, "clipped"]],
    [-0.6, 0.2, [[-1, 1], 51, 153]],
    [-1.1, 1.1, [[-1, 1], 0, 255, "clipped"]],
  ])("floats from %d to %d are never stretched", async (low, high, expected) => {
    expect(await saved(image(ramp(low, high)))).toEqual([expected]);
  });

  test.each([
    [0, 255],
    [0, 1.19],
    [-3, 3],
  ])("floats from %d to %d ask for a range", async (low, high) => {
    await expect(saved(image(ramp(low, high)))).rejects.toMatchObject({
      code: "unknown_range",
      message: expect.stringContaining("--range"),
    });
  });

  test("a key keeps its range through a bright step and a blow-up, and says when it must widen", async () => {
    expect(await saved(image(ramp(0, 1)), image(ramp(-1, 1)), image(ramp(0, 1)), image(ramp(-50, 50)))).toEqual([
      [[0, 1], 0, 255],
      [[-1, 1], 0, 255, "range_changed"],
      [[-1, 1], 128, 255],
      [[-1, 1], 0, 255, "clipped"],
    ]);
  });

  test("a given range holds for later steps", async () => {
    expect((await saved(image(ramp(0, 10), { range: [0, 10] }), image(ramp(0, 1))))[1]).toEqual([[0, 10], 0, 26]);
  });

  test("a mask beside a signed picture has a range of its own", async () => {
    const step = await (await openRecorder(newRun())).save(0, {
      x: image([
        [ramp(-1, 1), ramp(0, 1)],
        [ramp(0.5, 1), ramp(0, 1)],
      ]),
    });
    expect(itemsOf(step).map(({ range }) => range[0])).toEqual([-1, 0, -1, 0]);
  });

  test("booleans and wider integers are pixels too", async () => {
    const mask = { dtype: "bool", shape: [1, 2], data: Uint8Array.of(0, 1) };
    const long = (last) => ({ dtype: "int64", shape: [1, 2], data: BigInt64Array.of(7n, last) });
    expect(await saved(image(mask), image(long(200n)))).toEqual([
      [[0, 1], 0, 255],
      [[0, 255], 7, 200],
    ]);
    await expect(saved(image(long(60000n)))).rejects.toMatchObject({ code: "unknown_range" });
  });
});

test.each([
  ["far below it", ramp(-11, -3), [-11, -3]],
  ["mostly below it", ramp(-11, 2), [-11, 2]],
  ["in a sliver of it", ramp(1.5, 1.9), [1.5, 1.9]],
])("encode's range leaves raw a key whose values lie %s", async (_, mel, own) => {
  const run = pendingRun([{ mel, photo: ramp(-2.1, 2.6) }]);
  const ranges = async () => (await readStep(run, 0)).keys.map(({ entries }) => entries[0].items[0]?.range);
  expect([(await encodeRun(run, { range: [-2.2, 2.7] })).failed, await ranges()]).toEqual([
    1,
    [undefined, [-2.2, 2.7]],
  ]);
  expect([(await encodeRun(run, { range: own })).failed, await ranges()]).toEqual([0, [own, [-2.2, 2.7]]]);
  expect(readdirSync(join(run, "train/step-0"))).toHaveLength(3);
});

test("encode's range holds for a key that is named, however it fits, and for no other", async () => {
  const run = pendingRun([{ a: ramp(-50, 50), b: ramp(-3, 3) }]);
  await encodeRun(run, { range: [-3, 3], keys: ["a"] });
  expect((await readStep(run, 0)).keys.map(({ entries }) => entries[0].items[0]?.range)).toEqual([[-3, 3], undefined]);
});

test("what one encode settled, the next does not undo", async () => {
  const run = pendingRun([{ a: ramp(0, 1, [3, 8, 3]), b: ramp(-3, 3) }]);
  expect((await encodeRun(run, { layout: "CHW" })).failed).toBe(1);
  expect((await encodeRun(run, { range: [-3, 3] })).failed).toBe(0);
  expect((await checkRun(run)).checked.pictures).toBe(2);
});

describe("class masks", () => {
  const ARRAYS = { int64: BigInt64Array, int32: Int32Array, uint8: Uint8Array };
  /** Masks of 16 by 16 with a band of class 1, 2 or 3 each, and a last pixel of `last`. */
  const masks = (dtype, shape, last) => {
    const label = (index) => (index % 256 === 255 ? last : index % 256 < 64 ? 1 + Math.floor(index / 256) : 0);
    const labels = [...floats(shape, label).data];
    return { dtype, shape, data: ARRAYS[dtype].from(dtype === "int64" ? labels.map(BigInt) : labels) };
  };

  test.each([
    ["int64", [3, 16, 16], -100],
    ["int32", [3, 1, 16, 16], 255],
    ["uint8", [3, 16, 16], 255],
  ])("%s of shape %j get a colour for each class, without loss, and are not blank", async (dtype, shape, ignored) => {
    const run = newRun();
    const items = itemsOf(await (await openRecorder(run)).save(0, { x: image(masks(dtype, shape, ignored)) }));
    const pictures = await Promise.all(items.map(({ file }) => pixelsOf(run, file)));
    expect(pictures.map(({ data }) => [...data.subarray(0, 3), ...data.subarray(-6)].join())).toEqual([
      "128,0,0,0,0,0,224,224,192",
      "0,128,0,0,0,0,224,224,192",
      "128,128,0,0,0,0,224,224,192",
    ]);
    expect((await checkRun(run)).status).toBe("healthy");
  });

  test("bytes of dark noise are still blank", async () => {
    const dark = bytes([2, 16, 16]);
    const run = pendingRun([{ x: { ...dark, data: dark.data.map((byte) => byte % 4) } }]);
    expect((await checkRun(run)).findings).toMatchObject([{ kind: "blank" }]);
  });
});

describe("a video given as a list of frames", () => {
  const frames = (shape, length = 5) => Array.from({ length }, (_, seed) => bytes(shape, seed));
  const saved = async (data, layout) =>
    itemsOf(await (await openRecorder(newRun())).save(0, { x: probe(data, { kind: "video", layout }) })).map(
      ({ width, height, frames: length }) => `${length} of ${width}x${height}`,
    );

  test.each([
    ["HWC frames", frames([8, 12, 3]), undefined, ["5 of 12x8"]],
    ["CHW frames", frames([3, 8, 12]), undefined, ["5 of 12x8"]],
    ["grey frames", frames([8, 12]), undefined, ["5 of 12x8"]],
    ["frames with the clip's layout", frames([8, 12, 3]), "FHWC", ["5 of 12x8"]],
    ["a batch of lists", [frames([8, 12, 3]), frames([6, 6, 4], 2)], undefined, ["5 of 12x8", "2 of 6x6"]],
    ["grey clips", frames([7, 8, 12], 2), undefined, ["7 of 12x8", "7 of 12x8"]],
    ["grey clips of three frames", frames([3, 8, 12], 2), "FHW", ["3 of 12x8", "3 of 12x8"]],
    ["a lone frame", bytes([8, 12, 3]), undefined, ["1 of 12x8"]],
  ])("%s", async (_, data, layout, expected) => {
    expect(await saved(data, layout)).toEqual(expected);
  });

  test("frames of several sizes are refused", async () => {
    await expect(saved([bytes([8, 12, 3]), bytes([8, 10, 3])])).rejects.toMatchObject({ code: "bad_layout" });
  });
});

test("NaN and Inf are counted, and marked in an overlay, not in the picture", async () => {
  const run = newRun();
  const values = [Number.NaN, Infinity, -Infinity, 0.2];
  const [item] = itemsOf(
    await (await openRecorder(run, { format: "png" })).save(0, { x: image(floats([1, 4], (index) => values[index])) }),
  );
  expect([item.nan, item.inf, ...(await pixelsOf(run, item.file)).data]).toEqual([1, 2, 0, 255, 0, 51]);
  expect([...(await pixelsOf(run, item.overlay)).data]).toEqual([
    255, 0, 255, 255, 0, 255, 255, 255, 0, 255, 255, 255, 0, 0, 0, 0,
  ]);
});

test.each(["batch_bhwc_u8.npy", "batch_bchw_f32.pt"])("%s gives its pictures in batch order", async (name) => {
  const run = newRun();
  const { files } = await addFile(run, fixture(name), { key: "samples", kind: "image", format: "png", step: 7 });
  const pictures = await Promise.all(files.map((file) => pixelsOf(run, file)));
  expect(pictures.map(({ width, height, data }) => [width, height, ...data.subarray(-3)])).toEqual([
    [8, 6, 57, 0, 200],
    [8, 6, 57, 100, 200],
  ]);
});

test("a refused file leaves no run behind", async () => {
  const run = newRun();
  const add = (options) => addFile(run, fixture("batch_bchw_f32.pt"), { key: "samples", kind: "image", ...options });
  await expect(add({ layout: "BHWC" })).rejects.toMatchObject({ code: "bad_layout" });
  await expect(add({ key: "other" })).rejects.toThrow('holds "samples", "loss". Choose one with --tensor');
  await expect(add({ labels: ["a", "b", "c"] })).rejects.toMatchObject({ code: "bad_labels" });
  expect(existsSync(run)).toBe(false);
});

test("an array keeps its values and gives its statistics, and bfloat16 is widened", async () => {
  const run = newRun();
  const transposed = {
    dtype: "int64",
    shape: [2, 2],
    strides: [1, 2],
    data: BigInt64Array.of(1n, 2n, 3n, 2n ** 60n + 1n),
  };
  const brain = { dtype: "bfloat16", shape: [3], data: Uint16Array.of(0x3f80, 0x4040, 0x7fc0) };
  const [first, second] = itemsOf(await (await openRecorder(run)).save(0, { x: [transposed, brain] }));
  expect([...readTensorFile(diskSource(join(run, first.file))).data]).toEqual([1n, 3n, 2n, 2n ** 60n + 1n]);
  expect([...readTensorFile(diskSource(join(run, second.file))).data]).toEqual([1, 3, Number.NaN]);
  expect(second).toMatchObject({ dtype: "bfloat16", min: 1, mean: 2, max: 3, nan: 1 });
});

describeWith(["ffmpeg"], "clips, read back by ffmpeg", () => {
  const COLOUR = [200, 40, 90];
  const clip = {
    dtype: "uint8",
    shape: [5, 17, 21, 3],
    data: new Uint8Array(5 * 17 * 21 * 3).map((_, index) => COLOUR[index % 3]),
  };

  test.each([
    ["with ffmpeg", undefined, "h264", 22, 18],
    ["without it", "/no/ffmpeg", "vp8", 21, 17],
  ])(
    "%s, a clip keeps its frames, rate, colour and size, to within a pixel",
    async (_, ffmpeg, codec, width, height) => {
      vi.stubEnv("DIAG_FFMPEG", ffmpeg);
      const run = newRun();
      const [{ file }] = itemsOf(
        await (await openRecorder(run)).save(0, { x: probe(clip, { kind: "video", fps: 10 }) }),
      );
      vi.unstubAllEnvs();
      const described = execFileSync(join(programPath("ffmpeg"), "../ffprobe"), [
        "-v",
        "error",
        "-show_streams",
        "-of",
        "json",
        join(run, file),
      ]);
      expect(JSON.parse(described).streams).toMatchObject([
        { codec_name: codec, width, height, pix_fmt: "yuv420p", avg_frame_rate: "10/1" },
      ]);
      const frames = execFileSync(programPath("ffmpeg"), [
        "-v",
        "error",
        "-i",
        join(run, file),
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
      ]);
      expect(frames).toHaveLength(5 * width * height * 3);
      for (const channel of [0, 1, 2])
        expect(Math.abs(frames[(4 * width + 4) * 3 + channel] - COLOUR[channel])).toBeLessThanOrEqual(4);
    },
  );

  test("a failed encode is an error, and leaves no record and no empty clip", async () => {
    const run = newRun();
    const recorder = await openRecorder(run);
    vi.stubEnv("DIAG_FFMPEG", fixture("failing-ffmpeg"));
    await expect(recorder.save(0, { x: probe(clip, { kind: "video" }) })).rejects.toThrow(
      "could not encode a clip: out of order",
    );
    vi.unstubAllEnvs();
    expect([readdirSync(run), readFileSync(join(run, "probe-run.json"), "utf8")]).toEqual([
      ["probe-run.json"],
      expect.stringContaining('"version":2'),
    ]);
  });
});
