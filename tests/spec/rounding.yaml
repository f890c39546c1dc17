# yaml-language-server: $schema=schema.json
# Each complete sum is rounded to 4 decimal places. No sum here is near a tie.
format: 1
cases:
  - id: rounding/down
    rule: rounding
    why: 0.12342 rounds down.
    image:
      - [0.12342]
    kernel:
      - [1]
    stride: 1
    padding: 1
    expected:
      - [0,      0, 0]
      - [0, 0.1234, 0]
      - [0,      0, 0]

  - id: rounding/up
    rule: rounding
    why: 0.12348 rounds up; truncation would give 0.1234.
    image:
      - [0.12348, 0, 0.98767]
    kernel:
      - [1]
    stride: 2
    padding: 0
    expected:
      - [0.1235, 0.9877]

  - id: rounding/negative
    rule: rounding
    why: Negative sums round to the nearest too, not towards or away from zero.
    image:
      - [-0.12348, 0, -0.12342]
    kernel:
      - [1]
    stride: 2
    padding: 0
    expected:
      - [-0.1235, -0.1234]

  - id: rounding/carry
    rule: rounding
    why: Rounding can carry into the integer part.
    image:
      - [0.99997, 0, 1.99998]
    kernel:
      - [1]
    stride: 2
    padding: 0
    expected:
      - [1, 2]

  - id: rounding/only-at-the-end
    rule: rounding
    why: Each product rounds to 0, but their sum rounds to 0.0002.
    image:
      - [1, 1, 1, 1]
      - [1, 1, 1, 1]
    kernel:
      - [0.00004, 0.00004]
      - [0.00004, 0.00004]
    stride: 2
    padding: 0
    expected:
      - [0.0002, 0.0002]

  - id: rounding/products-round-up
    rule: rounding
    why: Rounding each of the four products up would give a different sum.
    image:
      - [1, 1, 2, 2]
      - [1, 1, 2, 2]
    kernel:
      - [0.10007, 0.10007]
      - [0.10007, 0.10007]
    stride: 2
    padding: 0
    expected:
      - [0.4003, 0.8006]

  - id: rounding/average
    rule: rounding
    why: A 3×3 average has recurring decimals.
    image:
      - [1, 2, 4]
      - [3, 0, 2]
    kernel:
      - [0.111111, 0.111111, 0.111111]
      - [0.111111, 0.111111, 0.111111]
      - [0.111111, 0.111111, 0.111111]
    stride: 1
    padding: 1
    expected:
      - [0.6667, 1.3333, 0.8889]
      - [0.6667, 1.3333, 0.8889]

  - id: rounding/six-decimals
    rule: rounding
    why: Products of numbers with three decimals have six, which are rounded to four.
    image:
      - [0.318, 0.862, 0.149]
      - [0.725, 0.432, 0.907]
    kernel:
      - [0.613, -0.279]
      - [0.154,  0.846]
    stride: 2
    padding: 1
    expected:
      - [  0.269, 0.2588]
      - [-0.2023, 0.0118]
