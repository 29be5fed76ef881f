// Sums over one block of values. test/analyse/wat-twins.test.ts has a plain twin of each.
// Every function takes byte addresses and a count that is a multiple of 8 (128 for sums of bfloat16, any for a row),
// and stores doubles at $out.

const get = (name: string): string => `(local.get $${name})`;
const set = (name: string, value: string): string => `(local.set $${name} ${value})`;
const vectors = (...names: string[]): string => names.map((name) => `(local $${name} v128)`).join(" ");
const advance = (pointer: string, bytes: number): string =>
  set(pointer, `(i32.add ${get(pointer)} (i32.const ${bytes}))`);
const endOf = (pointer: string, shift: number): string =>
  set("end", `(i32.add ${get(pointer)} (i32.shl ${get("count")} (i32.const ${shift})))`);
const repeatUntil = (pointer: string, end: string, body: string): string =>
  `(loop $next ${body} (br_if $next (i32.lt_u ${get(pointer)} ${get(end)})))`;

/** Folds two vectors into an accumulator. They are combined first, which halves its chain of dependencies. */
const fold = (op: string, into: string, a: string, b: string): string =>
  set(into, `(${op} ${get(into)} (${op} ${a} ${b}))`);
const square = (shape: string, value: string): string => `(${shape}.mul ${value} ${value})`;

const store = (slot: number, op: string, name: string): string =>
  `(f64.store offset=${8 * slot} ${get("out")}
    (f64.${op} (f64x2.extract_lane 0 ${get(name)}) (f64x2.extract_lane 1 ${get(name)})))`;
const lowHalf = (value: string): string => `(f64x2.promote_low_f32x4 ${value})`;
const highHalf = (value: string): string =>
  lowHalf(`(i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 ${value} ${value})`);
const widenExtreme = (op: string, name: string): string =>
  set(name, `(f64x2.${op} ${lowHalf(get(name))} ${highHalf(get(name))})`);

// A bfloat16 is the top half of a float32, so eight of them widen with one shift and one mask.
const evenOf = (packed: string): string => `(i32x4.shl ${packed} (i32.const 16))`;
const oddOf = (packed: string): string => `(v128.and ${packed} ${get("topHalves")})`;
// The masks come from a parameter, since Node 20 builds a constant vector anew at every use, `abs` included.
const MASKS = `${set("topHalves", `(i32x4.splat (i32.shl ${get("ones")} (i32.const 16)))`)}
  ${set("magnitudes", `(i32x4.splat (i32.shr_u ${get("ones")} (i32.const 1)))`)}`;
const abs = (shape: string, value: string): string =>
  shape === "f32x4" ? `(v128.and ${value} ${get("magnitudes")})` : `(${shape}.abs ${value})`;

// Float32 sums are moved into doubles every 128 values, which keeps their error near 1e-8.
const RUN_BYTES = 256;
const inRuns = (sums: string[], pointers: string[], stepAt: (offset: number) => string): string =>
  repeatUntil(
    "x",
    "end",
    `${sums.map((sum) => set(`${sum}32`, "(v128.const i32x4 0 0 0 0)")).join(" ")}
    ${set("stop", `(i32.add ${get("x")} (i32.const ${RUN_BYTES}))`)}
    ${repeatUntil("x", "stop", `${stepAt(0)} ${stepAt(16)} ${pointers.map((pointer) => advance(pointer, 32)).join(" ")}`)}
    ${sums.map((sum) => fold("f64x2.add", sum, lowHalf(get(`${sum}32`)), highHalf(get(`${sum}32`)))).join(" ")}`,
  );

const [a, b] = [get("a"), get("b")];

/** One step over $a and $b of a single tensor. `suffix` picks the float32 accumulators. */
const sideStep = (shape: string, suffix: string, centre: (value: string) => string): string => `
  ${fold(`${shape}.pmin`, "min", a, b)} ${fold(`${shape}.pmax`, "max", a, b)}
  ${fold(`${shape}.add`, `abs${suffix}`, abs(shape, a), abs(shape, b))}
  ${set("a", centre(a))} ${set("b", centre(b))}
  ${fold(`${shape}.add`, `sum${suffix}`, a, b)}
  ${fold(`${shape}.add`, `squares${suffix}`, square(shape, a), square(shape, b))}`;

/** One step over $a and $b, which hold absolute differences. */
const differenceStep = (shape: string, suffix: string): string => `
  ${fold(`${shape}.pmax`, "max", a, b)} ${fold(`${shape}.add`, `abs${suffix}`, a, b)}
  ${fold(`${shape}.add`, `squares${suffix}`, square(shape, a), square(shape, b))}`;

const LOCALS = `(local $end i32) (local $stop i32)
  ${vectors("a", "b", "p", "q", "topHalves", "magnitudes", "sum", "squares", "abs", "min", "max", "sum32", "squares32", "abs32")}`;
const SIDE_RESULTS = [
  store(0, "add", "sum"),
  store(1, "add", "squares"),
  store(2, "add", "abs"),
  store(3, "min", "min"),
  store(4, "max", "max"),
].join(" ");
const DIFFERENCE_RESULTS = [store(0, "add", "squares"), store(1, "add", "abs"), store(2, "max", "max")].join(" ");
const load = (pointer: string, offset = 0): string => `(v128.load offset=${offset} ${get(pointer)})`;
const distance = (shape: string, x: string, y: string): string => abs(shape, `(${shape}.sub ${x} ${y})`);

const sideFloat64 = `(func (export "sideFloat64") (param $x i32) (param $count i32) (param $shift f64) (param $out i32)
  ${LOCALS} ${endOf("x", 3)} ${set("p", `(f64x2.splat ${get("shift")})`)}
  ${set("min", "(v128.const f64x2 inf inf)")} ${set("max", "(v128.const f64x2 -inf -inf)")}
  ${repeatUntil(
    "x",
    "end",
    `${set("a", load("x"))} ${set("b", load("x", 16))} ${advance("x", 32)}
    ${sideStep("f64x2", "", (value) => `(f64x2.sub ${value} ${get("p")})`)}`,
  )}
  ${SIDE_RESULTS})`;

const differenceFloat64 = `(func (export "differenceFloat64") (param $x i32) (param $y i32) (param $count i32) (param $out i32)
  ${LOCALS} ${endOf("x", 3)}
  ${repeatUntil(
    "x",
    "end",
    `${set("a", distance("f64x2", load("x"), load("y")))} ${set("b", distance("f64x2", load("x", 16), load("y", 16)))}
    ${advance("x", 32)} ${advance("y", 32)} ${differenceStep("f64x2", "")}`,
  )}
  ${DIFFERENCE_RESULTS})`;

const sideBfloat16 = `(func (export "sideBfloat16") (param $x i32) (param $count i32) (param $out i32) (param $ones i32)
  ${LOCALS} ${endOf("x", 1)} ${MASKS}
  ${set("min", "(v128.const f32x4 inf inf inf inf)")} ${set("max", "(v128.const f32x4 -inf -inf -inf -inf)")}
  ${inRuns(
    ["sum", "squares", "abs"],
    ["x"],
    (offset) => `${set("p", load("x", offset))} ${set("a", evenOf(get("p")))} ${set("b", oddOf(get("p")))}
    ${sideStep("f32x4", "32", (value) => value)}`,
  )}
  ${widenExtreme("pmin", "min")} ${widenExtreme("pmax", "max")} ${SIDE_RESULTS})`;

const differenceBfloat16 = `(func (export "differenceBfloat16") (param $x i32) (param $y i32) (param $count i32) (param $out i32) (param $ones i32)
  ${LOCALS} ${endOf("x", 1)} ${MASKS}
  ${inRuns(
    ["squares", "abs"],
    ["x", "y"],
    (offset) => `${set("p", load("x", offset))} ${set("q", load("y", offset))}
    ${set("a", distance("f32x4", evenOf(get("p")), evenOf(get("q"))))}
    ${set("b", distance("f32x4", oddOf(get("p")), oddOf(get("q"))))}
    ${differenceStep("f32x4", "32")}`,
  )}
  ${widenExtreme("pmax", "max")} ${DIFFERENCE_RESULTS})`;

/** One step over two scaled values of each side. An infinity with its equal counts as 0. */
const rowStep = (loadAs: string): string => `
  ${set("a", `(f64x2.mul (${loadAs} ${get("x")}) ${get("factor")})`)}
  ${set("b", `(f64x2.mul (${loadAs} ${get("y")}) ${get("factor")})`)}
  ${set("p", `(f64x2.sub ${a} ${b})`)}
  ${set("q", `(v128.and (f64x2.eq ${a} ${b}) (f64x2.ne ${get("p")} ${get("p")}))`)}
  ${set("p", `(v128.andnot ${square("f64x2", get("p"))} ${get("q")})`)}
  ${set("q", `(v128.andnot (f64x2.add ${square("f64x2", a)} ${square("f64x2", b)}) ${get("q")})`)}
  ${set("squares", `(f64x2.add ${get("squares")} ${get("p")})`)} ${set("sum", `(f64x2.add ${get("sum")} ${get("q")})`)}
  (v128.store ${get("columns")} (f64x2.add ${load("columns")} ${get("p")}))`;

/** Stores the squared difference and the energy of a row of any length, and adds each square to its column. */
const rowFloat64 = `(func (export "rowFloat64") (param $x i32) (param $y i32) (param $count i32) (param $scale f64) (param $columns i32) (param $out i32)
  ${LOCALS} ${vectors("factor")} ${set("factor", `(f64x2.splat ${get("scale")})`)}
  ${set("stop", `(i32.and ${get("count")} (i32.const 1))`)} ${set("count", `(i32.sub ${get("count")} ${get("stop")})`)}
  ${endOf("x", 3)}
  (if ${get("count")} (then ${repeatUntil(
    "x",
    "end",
    `${rowStep("v128.load")} ${["x", "y", "columns"].map((pointer) => advance(pointer, 16)).join(" ")}`,
  )}))
  (if ${get("stop")} (then ${rowStep("v128.load64_zero")}))
  ${store(0, "add", "squares")} ${store(1, "add", "sum")})`;

/** Turns four values at a time into doubles; `floats` loads them as float32. */
const widen = (name: string, shift: number, floats: string): string =>
  `(func (export "${name}") (param $x i32) (param $count i32) (param $out i32)
  ${LOCALS} ${endOf("x", shift)}
  ${repeatUntil(
    "x",
    "end",
    `${set("a", floats)} (v128.store ${get("out")} ${lowHalf(a)}) (v128.store offset=16 ${get("out")} ${highHalf(a)})
    ${advance("x", 4 << shift)} ${advance("out", 32)}`,
  )})`;

export default `(module (import "host" "memory" (memory 1))
  ${sideFloat64} ${differenceFloat64} ${sideBfloat16} ${differenceBfloat16} ${rowFloat64}
  ${widen("widenFloat32", 2, load("x"))}
  ${widen("widenBfloat16", 1, evenOf(`(v128.load16x4_u ${get("x")})`))})`;
