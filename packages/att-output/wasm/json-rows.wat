;; Rows of integers to and from JSON text: nearly every byte of a viewer directory passes through here.
;; A cell is an f64. src/formats/json/rows-kernel.ts lays out the memory.
;; test/twins/json-rows.ts says the same in plain TypeScript.
(module
  (memory (export "memory") 16)

  ;; After `parse`: where the first row that it did not take starts.
  (global $stoppedAt (export "stoppedAt") (mut i32) (i32.const 0))

  ;; Writes each row as a comma and an array, and returns the end of the text. `columns` points to the i32 numbers of
  ;; the columns to write. A gap is a line break and up to 15 spaces; compact text has gaps of 0.
  (func (export "format")
    (param $cells i32) (param $rows i32) (param $width i32) (param $columns i32) (param $columnCount i32)
    (param $rowGap i32) (param $cellGap i32) (param $out i32) (result i32)
    (local $gap v128) (local $index i32) (local $value i64) (local $high i64) (local $zeroBits i64) (local $at i32)
    (local.set $gap (i8x16.replace_lane 0 (i8x16.splat (i32.const 0x20)) (i32.const 0x0a)))
    (loop $row
      (i32.store8 (local.get $out) (i32.const 0x2c))
      (v128.store offset=1 (local.get $out) (local.get $gap))
      (local.set $out (i32.add (i32.add (local.get $out) (i32.const 1)) (local.get $rowGap)))
      (local.set $index (i32.const 0))
      (loop $cell
        (i32.store8 (local.get $out) (select (i32.const 0x2c) (i32.const 0x5b) (local.get $index)))
        (v128.store offset=1 (local.get $out) (local.get $gap))
        (local.set $out (i32.add (i32.add (local.get $out) (i32.const 1)) (local.get $cellGap)))
        (local.set $at (i32.load (i32.add (local.get $columns) (i32.shl (local.get $index) (i32.const 2)))))
        (local.set $value (i64.trunc_f64_s (f64.load (i32.add (local.get $cells) (i32.shl (local.get $at) (i32.const 3))))))
        (if (i64.lt_s (local.get $value) (i64.const 0))
          (then
            (i32.store8 (local.get $out) (i32.const 0x2d))
            (local.set $out (i32.add (local.get $out) (i32.const 1)))
            (local.set $value (i64.sub (i64.const 0) (local.get $value)))))

        (block $written
          (if (i64.lt_u (local.get $value) (i64.const 10))
            (then
              (i64.store8 (local.get $out) (i64.add (local.get $value) (i64.const 0x30)))
              (local.set $out (i32.add (local.get $out) (i32.const 1)))
              (br $written)))
          (if (i64.ge_u (local.get $value) (i64.const 100000000))
            (then
              (local.set $out (call $longNumber (local.get $value) (local.get $out)))
              (br $written)))
          ;; Eight digits at once, the first in the low byte: halve the number into lanes of 4, 2 and 1 digits.
          ;; Each multiplication and shift divides all lanes, by 10000, 100 and 10.
          (local.set $high (i64.shr_u (i64.mul (local.get $value) (i64.const 109951163)) (i64.const 40)))
          (local.set $value (i64.or (local.get $high)
            (i64.shl (i64.sub (local.get $value) (i64.mul (local.get $high) (i64.const 10000))) (i64.const 32))))
          (local.set $high
            (i64.and (i64.shr_u (i64.mul (local.get $value) (i64.const 10486)) (i64.const 20)) (i64.const 0x7f0000007f)))
          (local.set $value (i64.or (local.get $high)
            (i64.shl (i64.sub (local.get $value) (i64.mul (local.get $high) (i64.const 100))) (i64.const 16))))
          (local.set $high
            (i64.and (i64.shr_u (i64.mul (local.get $value) (i64.const 103)) (i64.const 10)) (i64.const 0x000f000f000f000f)))
          (local.set $value (i64.or (local.get $high)
            (i64.shl (i64.sub (local.get $value) (i64.mul (local.get $high) (i64.const 10))) (i64.const 8))))
          (local.set $zeroBits (i64.and (i64.ctz (local.get $value)) (i64.const 56)))
          (i64.store (local.get $out)
            (i64.shr_u (i64.or (local.get $value) (i64.const 0x3030303030303030)) (local.get $zeroBits)))
          (local.set $out
            (i32.sub (i32.add (local.get $out) (i32.const 8)) (i32.shr_u (i32.wrap_i64 (local.get $zeroBits)) (i32.const 3)))))
        (br_if $cell (i32.lt_u (local.tee $index (i32.add (local.get $index) (i32.const 1))) (local.get $columnCount))))
      (v128.store (local.get $out) (local.get $gap))
      (local.set $out (i32.add (local.get $out) (local.get $rowGap)))
      (i32.store8 (local.get $out) (i32.const 0x5d))
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $cells (i32.add (local.get $cells) (i32.shl (local.get $width) (i32.const 3))))
      (br_if $row (local.tee $rows (i32.sub (local.get $rows) (i32.const 1)))))
    (local.get $out))

  ;; Steps over the digits, then writes them backwards. Returns their end.
  (func $longNumber (param $value i64) (param $out i32) (result i32) (local $limit i64) (local $at i32)
    (local.set $limit (i64.const 1))
    (loop $measure
      (local.set $out (i32.add (local.get $out) (i32.const 1)))
      (local.set $limit (i64.mul (local.get $limit) (i64.const 10)))
      (br_if $measure (i64.ge_u (local.get $value) (local.get $limit))))
    (local.set $at (local.get $out))
    (loop $digit
      (local.set $at (i32.sub (local.get $at) (i32.const 1)))
      (i64.store8 (local.get $at) (i64.add (i64.rem_u (local.get $value) (i64.const 10)) (i64.const 0x30)))
      (br_if $digit (i64.ne (local.tee $value (i64.div_u (local.get $value) (i64.const 10))) (i64.const 0))))
    (local.get $out))

  (func $skipSpace (param $at i32) (result i32) (local $byte i32)
    (loop $next
      (local.set $byte (i32.load8_u (local.get $at)))
      ;; The mask has the bits of tab, line feed, carriage return and space.
      (if (i32.and
            (i32.le_u (local.get $byte) (i32.const 0x20))
            (i32.wrap_i64 (i64.shr_u (i64.const 0x100002600) (i64.extend_i32_u (local.get $byte)))))
        (then
          (local.set $at (i32.add (local.get $at) (i32.const 1)))
          (br $next))))
    (local.get $at))

  ;; Takes plain rows, and returns how many: `width` natural numbers of up to 15 digits, of which the last `optional`
  ;; may be absent, with a comma after the row. It stops before any other, which leaves all errors to the caller.
  ;; The text must end in a zero byte.
  (func (export "parse")
    (param $at i32) (param $cells i32) (param $width i32) (param $optional i32) (param $maxRows i32) (result i32)
    (local $rows i32) (local $left i32) (local $start i32) (local $digit i32) (local $value i64)
    (block $stop
      (loop $row
        (global.set $stoppedAt (local.get $at))
        (br_if $stop (i32.eq (local.get $rows) (local.get $maxRows)))
        (if (i32.ne (i32.load8_u (local.get $at)) (i32.const 0x5b))
          (then
            (local.set $at (call $skipSpace (local.get $at)))
            (br_if $stop (i32.ne (i32.load8_u (local.get $at)) (i32.const 0x5b)))))
        (local.set $left (local.get $width))
        (loop $cell
          (local.set $at (i32.add (local.get $at) (i32.const 1)))
          (if (i32.gt_u (local.tee $digit (i32.sub (i32.load8_u (local.get $at)) (i32.const 0x30))) (i32.const 9))
            (then
              (local.set $at (call $skipSpace (local.get $at)))
              (br_if $stop
                (i32.gt_u (local.tee $digit (i32.sub (i32.load8_u (local.get $at)) (i32.const 0x30))) (i32.const 9)))))
          (local.set $start (local.get $at))
          (local.set $value (i64.const 0))
          (loop $next
            (local.set $value (i64.add (i64.mul (local.get $value) (i64.const 10)) (i64.extend_i32_u (local.get $digit))))
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (br_if $next
              (i32.le_u (local.tee $digit (i32.sub (i32.load8_u (local.get $at)) (i32.const 0x30))) (i32.const 9))))
          (br_if $stop (i32.gt_u (i32.sub (local.get $at) (local.get $start)) (i32.const 15)))
          (f64.store (local.get $cells) (f64.convert_i64_s (local.get $value)))
          (local.set $cells (i32.add (local.get $cells) (i32.const 8)))
          (if (local.tee $left (i32.sub (local.get $left) (i32.const 1)))
            (then
              (br_if $cell (i32.eq (i32.load8_u (local.get $at)) (i32.const 0x2c)))
              (br_if $stop (i32.gt_u (local.get $left) (local.get $optional)))
              (loop $absent
                (f64.store (local.get $cells) (f64.const 0))
                (local.set $cells (i32.add (local.get $cells) (i32.const 8)))
                (br_if $absent (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))))
        (if (i32.ne (i32.load8_u (local.get $at)) (i32.const 0x5d))
          (then (local.set $at (call $skipSpace (local.get $at)))))
        ;; "],"
        (br_if $stop (i32.ne (i32.load16_u (local.get $at)) (i32.const 0x2c5d)))
        (local.set $at (i32.add (local.get $at) (i32.const 2)))
        (local.set $rows (i32.add (local.get $rows) (i32.const 1)))
        (br $row)))
    (local.get $rows)))
