// The frequent tokens of a gfx11 or gfx12 trace, turned into instructions and wave states by the timing rules of
// AMD's decoder 0.1.6. All rare tokens are left to src/formats/raw/rdna-decoder.ts.
// test/twins/rdna-tokens.ts says the same in plain TypeScript.

import { At, MAX_HELD, MEMORY_PAGES, Slot, STAGED } from "../src/formats/raw/rdna-memory.ts";
import { Effect, IMPLIED_OPS, LAST_FREQUENT_TOKEN, Token } from "../src/formats/raw/rdna-tokens.ts";
import { Category, State } from "../src/model/wave.ts";

const SHORT_TIME_OFFSET = 4;
// Releasing the held tokens can add two entries for each.
const NEARLY_FULL = STAGED - 2 * MAX_HELD - 8;

const get = (name: string): string => `(local.get $${name})`;
const is = (name: string, value: number): string => `(i32.eq ${get(name)} (i32.const ${value}))`;
const field = (type: string, name: keyof typeof Slot): string => `(${type}.load offset=${Slot[name]} ${get("slot")})`;
const setField = (type: string, name: keyof typeof Slot, value: string): string =>
  `(${type}.store offset=${Slot[name]} ${get("slot")} ${value})`;
/** The address of entry `$index` in a slot's column, less the column's offset. */
const entry = (bytes: number): string => `(i32.add ${get("slot")} (i32.mul ${get("index")} (i32.const ${bytes})))`;
const cycles = (from: string, to: string): string => `(i32.trunc_sat_f64_s (f64.sub ${to} ${from}))`;
const noteIfFull = `(if (i32.ge_u ${get("index")} (i32.const ${NEARLY_FULL})) (then (global.set $isFull (i32.const 1))))`;
/** The byte that holds the 4-bit unit `$unit`, and the bit in it at which that starts. */
const BYTE = `(i32.shr_u ${get("unit")} (i32.const 1))`;
const HALF = `(i32.shl (i32.and ${get("unit")} (i32.const 1)) (i32.const 2))`;
const NOW = "(global.get $clock)";

export default `(module
  (memory (export "memory") ${MEMORY_PAGES})
  (global $isGfx12 (export "isGfx12") (mut i32) (i32.const 0))
  (global $targetCu (export "targetCu") (mut f64) (f64.const 0))
  (global $clock (export "clock") (mut f64) (f64.const 0))
  (global $isFull (export "isFull") (mut i32) (i32.const 0))
  (global $otherSimdCount (export "otherSimdCount") (mut i32) (i32.const 0))
  (global $realtimeCount (export "realtimeCount") (mut i32) (i32.const 0))
  ;; On gfx11 a ready token acts before the other tokens of its cycle, so those are held until the clock moves.
  (global $heldCount (export "heldCount") (mut i32) (i32.const 0))

  ;; Gives the time since the last change to the state that the wave was in, and puts it in a new one.
  (func $enter (export "enter") (param $slot i32) (param $state i32) (param $time f64)
    (local $index i32) (local $spent i32)
    (if (f64.gt ${get("time")} ${field("f64", "last")})
      (then
        (local.set $spent ${cycles(field("f64", "last"), get("time"))})
        (local.set $index (i32.sub ${field("i32", "stateCount")} (i32.const 1)))
        (if (i32.and
              (i32.ge_s ${get("index")} (i32.const 0))
              (i32.eq (i32.load8_u offset=${Slot.states} ${entry(1)}) ${field("i32", "state")}))
          (then (local.set $spent (i32.add ${get("spent")} (i32.load offset=${Slot.stateCycles} ${entry(4)}))))
          (else (local.set $index (i32.add ${get("index")} (i32.const 1)))))
        (i32.store8 offset=${Slot.states} ${entry(1)} ${field("i32", "state")})
        (i32.store offset=${Slot.stateCycles} ${entry(4)} ${get("spent")})
        ${setField("i32", "stateCount", `(i32.add ${get("index")} (i32.const 1))`)}
        ${setField("f64", "last", get("time"))}
        ${noteIfFull}))
    ${setField("i32", "state", get("state"))})

  ;; An instruction that was first tried at $start, issues now, and takes $cycles more.
  (func $record (param $slot i32) (param $start f64) (param $category i32) (param $cycles i32)
    (local $index i32) (local $stall i32)
    (local.set $index ${field("i32", "length")})
    (local.set $stall ${cycles(get("start"), NOW)})
    (f64.store offset=${Slot.time} ${entry(8)} ${get("start")})
    (i32.store8 offset=${Slot.category} ${entry(1)} ${get("category")})
    (i32.store offset=${Slot.stall} ${entry(4)} ${get("stall")})
    (i32.store offset=${Slot.duration} ${entry(4)} (i32.add ${get("stall")} ${get("cycles")}))
    ${setField("i32", "length", `(i32.add ${get("index")} (i32.const 1))`)}
    ${setField("f64", "lastEnd", `(f64.add ${NOW} (f64.convert_i32_u ${get("cycles")}))`)}
    ${noteIfFull})

  (func $act (param $slot i32) (param $effect i32) (param $category i32) (param $cycles i32) (local $start f64)
    (if ${is("effect", Effect.ready)}
      (then
        ;; On gfx11 it counts as a cycle earlier.
        (local.set $start (f64.sub ${NOW} (f64.convert_i32_u (i32.eqz (global.get $isGfx12)))))
        (return (call $enter ${get("slot")} (i32.const ${State.stall}) ${get("start")}))))
    (if ${is("effect", Effect.immediate)}
      (then
        ;; A wait leaves a token only when it is over, so it is taken to start where the instruction before it ended.
        (local.set $start (f64.min ${NOW} ${field("f64", "lastEnd")}))
        (call $record ${get("slot")} ${get("start")} (i32.const ${Category.immediate}) (i32.const 1))
        (call $enter ${get("slot")} (i32.const ${State.wait}) ${get("start")})
        (return (call $enter ${get("slot")} (i32.const ${State.exec}) (f64.add ${NOW} (f64.const 1))))))
    (local.set $start
      (select (f64.min ${NOW} ${field("f64", "last")}) ${NOW} (i32.eq ${field("i32", "state")} (i32.const ${State.stall}))))
    (call $record ${get("slot")} ${get("start")} ${get("category")} ${get("cycles")})
    (call $enter ${get("slot")} (i32.const ${State.exec}) ${NOW}))

  ;; The address of a token's entry in the table of ops. The fields of an instruction token lie a bit higher on gfx11.
  (func $opOf (param $word i32) (param $token i32) (result i32)
    (i32.shl
      (select
        (select
          (i32.and (i32.shr_u ${get("word")} (i32.const 12)) (i32.const 0xff))
          (i32.and (i32.shr_u ${get("word")} (i32.const 13)) (i32.const 0x7f))
          (global.get $isGfx12))
        (i32.add ${get("token")} (i32.const ${IMPLIED_OPS}))
        ${is("token", Token.instruction)})
      (i32.const 2)))

  (func $execute (export "execute") (param $word i32)
    (local $token i32) (local $op i32) (local $effect i32) (local $category i32) (local $cycles i32)
    (local $slots i32) (local $slot i32) (local $index i32)
    (local.set $token (i32.load8_u offset=${At.tokens} (i32.shl (i32.and ${get("word")} (i32.const 0xff)) (i32.const 3))))
    (local.set $op (call $opOf ${get("word")} ${get("token")}))
    (local.set $effect (i32.load8_u offset=${At.ops} ${get("op")}))
    (local.set $category (i32.load8_u offset=${At.ops + 1} ${get("op")}))
    (local.set $cycles (i32.load16_u offset=${At.ops + 2} ${get("op")}))
    (if ${is("effect", Effect.none)} (then (return)))
    (if ${is("effect", Effect.otherSimd)}
      (then
        (local.set $index (global.get $otherSimdCount))
        (global.set $otherSimdCount (i32.add ${get("index")} (i32.const 1)))
        (f64.store offset=${At.otherSimd} ${entry(32)} ${NOW})
        (f64.store offset=${At.otherSimd + 8} ${entry(32)} (f64.convert_i32_u ${get("cycles")}))
        (f64.store offset=${At.otherSimd + 16} ${entry(32)} (global.get $targetCu))
        (f64.store offset=${At.otherSimd + 24} ${entry(32)} (f64.convert_i32_u ${get("category")}))
        ${noteIfFull}
        (return)))
    ;; A mask of slots in bits 8-23, or one slot in the 5 bits from 7 or 8.
    (local.set $slots
      (select
        (i32.and (i32.shr_u ${get("word")} (i32.const 8)) (i32.const 0xffff))
        (i32.shl (i32.const 1)
          (i32.shr_u ${get("word")}
            (i32.add (i32.const 7) (i32.and ${is("token", Token.instruction)} (i32.eqz (global.get $isGfx12))))))
        (i32.or ${is("token", Token.immediates)} ${is("token", Token.ready)})))
    (loop $each
      (if ${get("slots")}
        (then
          (local.set $slot (i32.add (i32.const ${At.slots}) (i32.mul (i32.ctz ${get("slots")}) (i32.const ${Slot.bytes}))))
          (if ${field("i32", "isOpen")}
            (then (call $act ${get("slot")} ${get("effect")} ${get("category")} ${get("cycles")})))
          (local.set $slots (i32.and ${get("slots")} (i32.sub ${get("slots")} (i32.const 1))))
          (br $each)))))

  (func $releaseHeld (export "releaseHeld") (local $index i32)
    (loop $each
      (if (i32.lt_u ${get("index")} (global.get $heldCount))
        (then
          (call $execute (i32.load offset=${At.held} (i32.shl ${get("index")} (i32.const 2))))
          (local.set $index (i32.add ${get("index")} (i32.const 1)))
          (br $each))))
    (global.set $heldCount (i32.const 0)))

  ;; A timestamp with its realtime bit (7 on gfx12, 9 on gfx11) set samples that clock, unless bit 8 is set or it is 0.
  (func $sampleRealtime (param $unit i32) (param $word i32) (local $value i64) (local $index i32)
    ;; The value starts at bit 12, and has 52 bits on gfx12 and 36 on gfx11.
    (local.set $unit (i32.add ${get("unit")} (i32.const 3)))
    (local.set $value
      (i64.and
        (i64.shr_u (i64.load offset=${At.window} ${BYTE}) (i64.extend_i32_u ${HALF}))
        (select (i64.const ${2 ** 52 - 1}) (i64.const ${2 ** 36 - 1}) (global.get $isGfx12))))
    (if (i32.or (i64.eqz ${get("value")}) (i32.and ${get("word")} (i32.const 0x100))) (then (return)))
    (local.set $index (global.get $realtimeCount))
    (global.set $realtimeCount (i32.add ${get("index")} (i32.const 1)))
    (f64.store offset=${At.realtime} (i32.shl ${get("index")} (i32.const 4)) ${NOW})
    (f64.store offset=${At.realtime + 8} (i32.shl ${get("index")} (i32.const 4)) (f64.convert_i64_s ${get("value")}))
    ${noteIfFull})

  ;; Takes tokens from the 4-bit unit $unit of the window, and returns the unit at which it stopped: at $until, before
  ;; a token that is rare or would pass $end, or when a column is nearly full.
  (func (export "run") (param $unit i32) (param $until i32) (param $end i32) (result i32)
    (local $word i32) (local $spec i32) (local $token i32) (local $next i32) (local $delta i32)
    (block $stop
      (loop $each
        (br_if $stop (i32.or (i32.ge_u ${get("unit")} ${get("until")}) (global.get $isFull)))
        (local.set $word (i32.shr_u (i32.load offset=${At.window} ${BYTE}) ${HALF}))
        (local.set $spec (i32.shl (i32.and ${get("word")} (i32.const 0xff)) (i32.const 3)))
        (local.set $token (i32.load8_u offset=${At.tokens} ${get("spec")}))
        (local.set $next (i32.add ${get("unit")} (i32.load8_u offset=${At.tokens + 1} ${get("spec")})))
        (br_if $stop (i32.gt_u ${get("next")} ${get("end")}))
        (if (i32.gt_u ${get("token")} (i32.const ${LAST_FREQUENT_TOKEN}))
          (then
            (br_if $stop (i32.ne ${get("token")} (i32.const ${Token.timestamp})))
            (br_if $stop (i32.eqz (i32.and ${get("word")} (select (i32.const 0x80) (i32.const 0x200) (global.get $isGfx12)))))
            (call $sampleRealtime ${get("unit")} ${get("word")})
            (local.set $unit ${get("next")})
            (br $each)))
        (br_if $stop
          (i32.ge_u (i32.load8_u offset=${At.ops} (call $opOf ${get("word")} ${get("token")})) (i32.const ${Effect.jump})))
        (local.set $unit ${get("next")})

        (local.set $delta
          (i32.add
            (i32.and
              (i32.shr_u ${get("word")} (i32.load8_u offset=${At.tokens + 2} ${get("spec")}))
              (i32.load offset=${At.tokens + 4} ${get("spec")}))
            (i32.mul ${is("token", Token.shortTime)} (i32.const ${SHORT_TIME_OFFSET}))))
        (if (global.get $heldCount)
          (then
            (if (i32.or ${get("delta")} (i32.eq (global.get $heldCount) (i32.const ${MAX_HELD}))) (then (call $releaseHeld)))))
        (global.set $clock (f64.add ${NOW} (f64.convert_i32_u ${get("delta")})))

        (br_if $each (i32.or ${is("token", Token.ignored)} ${is("token", Token.shortTime)}))
        (if (i32.or (global.get $isGfx12) ${is("token", Token.ready)})
          (then (call $execute ${get("word")}))
          (else
            (i32.store offset=${At.held} (i32.shl (global.get $heldCount) (i32.const 2)) ${get("word")})
            (global.set $heldCount (i32.add (global.get $heldCount) (i32.const 1)))))
        (br $each)))
    ${get("unit")}))`;
