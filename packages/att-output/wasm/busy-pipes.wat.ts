// When each pipe of one SIMD is busy, as a bit for each cycle.
//
// AMD's viewer sorts a pipe's spans by start, and a span that starts before the last one ends lengthens it, as in
// a queue. The same cycles come out, in any order and with no sorting, when each span takes the first free cycles
// from its start on. Unions of pipes are then a bitwise OR, and overlaps a count of bits.
// test/twins/busy-pipes.ts says the same in plain TypeScript.
import { At, Pipe } from "../src/analyse/latency/pipes.ts";

// No instruction holds a pipe nearly this long; the limit keeps a damaged duration from claiming gigabytes.
const MAX_SPAN_CYCLES = 2 ** 16;

const get = (name: string): string => `(local.get $${name})`;
const indexed = (bytes: number): string => `(i32.mul ${get("index")} (i32.const ${bytes}))`;
const TIME = `(i64.trunc_sat_f64_s (f64.load offset=${At.time} ${indexed(8)}))`;
const STALL = `(i64.load32_s offset=${At.stall} ${indexed(4)})`;
const DURATION = `(i64.load32_s offset=${At.duration} ${indexed(4)})`;
const PIPE = `(select
  (i32.const ${Pipe.matrix})
  (i32.load8_u offset=${At.pipeByCategory} (i32.load8_u offset=${At.category} ${get("index")}))
  (i32.load8_u offset=${At.isMatrix} (i32.add (i32.load offset=${At.row} ${indexed(4)}) (i32.const 1))))`;
const NEXT_INDEX = `(br_if $each (i32.lt_u (local.tee $index (i32.add ${get("index")} (i32.const 1))) ${get("count")}))`;
const least = (a: string, b: string): string => `(select ${a} ${b} (i64.lt_s ${a} ${b}))`;

/** Makes the stretch of time around $time the current one. */
const seek = (creates: 0 | 1): string => `(if
  (i64.ge_u (i64.sub ${get("time")} (global.get $from)) (global.get $cycles))
  (then (call $seek (f64.convert_i64_s ${get("time")}) (i32.const ${creates}))))`;
/** The four words that hold $time in the current page. */
const WORDS = `(i32.add (global.get $page)
  (i32.shl (i32.shr_u (i32.wrap_i64 (i64.sub ${get("time")} (global.get $from))) (i32.const 6)) (i32.const 5)))`;
/** Adds to a local how many of the $wanted cycles in $low and $high have a pipe of a set busy. */
const countInto = (total: string, set: string): string => `
  (local.set $union
    (v128.or
      (v128.and ${get("low")} (v128.load offset=${At.masks} ${get(set)}))
      (v128.and ${get("high")} (v128.load offset=${At.masks + 16} ${get(set)}))))
  (local.set $${total} (i32.add ${get(total)} (i32.wrap_i64 (i64.popcnt
    (i64.and ${get("wanted")} (i64.or (i64x2.extract_lane 0 ${get("union")}) (i64x2.extract_lane 1 ${get("union")})))))))`;
/** Sets the locals $<name>1 and $<name>2 to the overlaps of a window with the two sets at `setsAt`. */
const measureWindow = (name: string, from: string, to: string, setsAt: number): string => `
  (local.set $${name}1 (local.tee $${name}2 (i32.const 0)))
  (if (i64.lt_s ${get(from)} ${get(to)})
    (then
      (call $overlap ${get(from)} ${get(to)}
        (i32.shl (i32.load8_u offset=${setsAt} ${get("sets")}) (i32.const 5))
        (i32.shl (i32.load8_u offset=${setsAt + 1} ${get("sets")}) (i32.const 5)))
      (local.set $${name}2)
      (local.set $${name}1)))`;
const storeBetter = (name: string, offset: number): string =>
  `(i32.store offset=${At.hidden + offset} ${indexed(12)} (select ${get(`${name}1`)} ${get(`${name}2`)} ${get("isFirstBetter")}))`;

export default `(module
  ;; Finds or creates the page of a time, and reports it through "setStretch".
  (import "host" "seek" (func $seek (param f64 i32)))
  ;; Enough for most traces, and free until it is used. Growing detaches a buffer, after which V8 checks every access
  ;; to any typed array for that, which costs a report a tenth of its time.
  (memory (export "memory") 512)

  ;; The current stretch of time: a page, or with $page 0 the gap up to the next one.
  (global $from (mut i64) (i64.const 0))
  (global $cycles (mut i64) (i64.const 0))
  (global $page (mut i32) (i32.const 0))
  (func (export "setStretch") (param $from f64) (param $cycles f64) (param $page i32)
    (global.set $from (i64.trunc_sat_f64_s ${get("from")}))
    (global.set $cycles (i64.trunc_sat_f64_s ${get("cycles")}))
    (global.set $page ${get("page")}))

  (func $occupy (param $pipe i32) (param $time i64) (param $left i64)
    (local $totals i32) (local $at i32) (local $word i64) (local $room i64) (local $run i64)
    (if (i64.le_s ${get("left")} (i64.const 0)) (then (return)))
    (local.set $left ${least(get("left"), `(i64.const ${MAX_SPAN_CYCLES})`)})
    (local.set $totals (i32.add (i32.const ${At.totals}) (i32.mul ${get("pipe")} (i32.const 24))))
    (i64.store ${get("totals")} (i64.add (i64.load ${get("totals")}) ${get("left")}))
    ;; Skipping the stretch that is known to be full spares walking a saturated pipe's backlog.
    (if (i32.and
          (i64.ge_s ${get("time")} (i64.load offset=8 ${get("totals")}))
          (i64.le_s ${get("time")} (i64.load offset=16 ${get("totals")})))
      (then (local.set $time (i64.load offset=16 ${get("totals")})))
      (else (i64.store offset=8 ${get("totals")} ${get("time")})))
    (loop $each
      ${seek(1)}
      (local.set $at (i32.add ${WORDS} (i32.shl ${get("pipe")} (i32.const 3))))
      (local.set $word (i64.load ${get("at")}))
      ;; Step over the busy cycles here, then take the free ones, as far as this word goes.
      (local.set $room (i64.sub (i64.const 64) (i64.and ${get("time")} (i64.const 63))))
      (local.set $run (i64.ctz (i64.xor (i64.shr_u ${get("word")} ${get("time")}) (i64.const -1))))
      (local.set $time (i64.add ${get("time")} ${get("run")}))
      (br_if $each (i64.eqz (local.tee $room (i64.sub ${get("room")} ${get("run")}))))
      (local.set $run (i64.ctz (i64.shr_u ${get("word")} ${get("time")})))
      (local.set $run ${least(get("run"), get("room"))})
      (local.set $run ${least(get("run"), get("left"))})
      (i64.store ${get("at")}
        (i64.or ${get("word")} (i64.shl (i64.shr_u (i64.const -1) (i64.sub (i64.const 64) ${get("run")})) ${get("time")})))
      (local.set $time (i64.add ${get("time")} ${get("run")}))
      (br_if $each (i64.ne (local.tee $left (i64.sub ${get("left")} ${get("run")})) (i64.const 0))))
    (i64.store offset=16 ${get("totals")} ${get("time")}))

  (func (export "occupy") (param $pipe i32) (param $time f64) (param $cycles f64)
    (call $occupy ${get("pipe")} (i64.trunc_sat_f64_s ${get("time")}) (i64.trunc_sat_f64_s ${get("cycles")})))

  (func (export "addInstructions") (param $count i32)
    (local $index i32) (local $pipe i32) (local $start i64) (local $cycles i64)
    (loop $each
      (if (i32.ne (local.tee $pipe ${PIPE}) (i32.const ${Pipe.none}))
        (then
          (local.set $start (i64.add ${TIME} ${STALL}))
          (local.set $cycles (i64.sub ${DURATION} ${STALL}))
          (call $occupy ${get("pipe")} ${get("start")} ${get("cycles")})
          ;; A matrix instruction also holds the vector pipe for three quarters of its time.
          (if (i32.eq ${get("pipe")} (i32.const ${Pipe.matrix}))
            (then (call $occupy (i32.const ${Pipe.valu}) ${get("start")} (i64.shr_s (i64.mul ${get("cycles")} (i64.const 3)) (i64.const 2)))))))
      ${NEXT_INDEX}))

  ;; The cycles from $time up to $to in which any pipe of the first set is busy, and any of the second.
  (func $overlap (param $time i64) (param $to i64) (param $firstSet i32) (param $secondSet i32) (result i32 i32)
    (local $first i32) (local $second i32) (local $at i32) (local $next i64) (local $wanted i64)
    (local $low v128) (local $high v128) (local $union v128)
    (loop $each
      ${seek(0)}
      (if (global.get $page)
        (then
          (local.set $next (i64.add (i64.or ${get("time")} (i64.const 63)) (i64.const 1)))
          (local.set $wanted
            (i64.and
              (i64.shl (i64.const -1) ${get("time")})
              (i64.shr_u (i64.const -1) (i64.sub ${get("next")} ${least(get("to"), get("next"))}))))
          (local.set $low (v128.load (local.tee $at ${WORDS})))
          (local.set $high (v128.load offset=16 ${get("at")}))
          ${countInto("first", "firstSet")}
          ${countInto("second", "secondSet")})
        (else (local.set $next (i64.add (global.get $from) (global.get $cycles)))))
      (br_if $each (i64.lt_s (local.tee $time ${get("next")}) ${get("to")})))
    ${get("first")}
    ${get("second")})

  ;; An instruction's windows are hidden by the better of its two sets, in total. The second wins a tie.
  (func (export "measureInstructions") (param $count i32) (param $previousEnd f64)
    (local $index i32) (local $sets i32) (local $isFirstBetter i32)
    (local $idleFrom i64) (local $start i64) (local $issued i64) (local $end i64)
    (local $idle1 i32) (local $idle2 i32) (local $stall1 i32) (local $stall2 i32) (local $issue1 i32) (local $issue2 i32)
    (local.set $end (i64.trunc_sat_f64_s ${get("previousEnd")}))
    (loop $each
      (local.set $sets (i32.shl ${PIPE} (i32.const 2)))
      (local.set $idleFrom ${get("end")})
      (local.set $issued (i64.add (local.tee $start ${TIME}) ${STALL}))
      (local.set $end (i64.add ${get("start")} ${DURATION}))
      ${measureWindow("idle", "idleFrom", "start", At.sets)}
      ${measureWindow("stall", "start", "issued", At.sets)}
      ${measureWindow("issue", "issued", "end", At.sets + 2)}
      (local.set $isFirstBetter
        (i32.gt_u
          (i32.add (i32.add ${get("idle1")} ${get("stall1")}) ${get("issue1")})
          (i32.add (i32.add ${get("idle2")} ${get("stall2")}) ${get("issue2")})))
      ${storeBetter("idle", 0)}
      ${storeBetter("stall", 4)}
      ${storeBetter("issue", 8)}
      ${NEXT_INDEX})))`;
