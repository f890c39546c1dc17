# yaml-language-server: $schema=schema.json
# NaN and infinity propagate as in the reference loop.
format: 1
cases:
  - id: non-finite/one-nan
    rule: non-finite
    tier: strict
    why: A NaN propagates to exactly the outputs whose windows contain it.
    image:
      - [1,    2, 3, 4]
      - [5, .nan, 7, 8]
      - [9,    1, 2, 3]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 0
    expected:
      - [.nan, .nan, 22]
      - [.nan, .nan, 20]

  - id: non-finite/nan-under-zero-weight
    rule: non-finite
    tier: strict
    why: Zero times NaN is NaN, so zero weights cannot be skipped.
    image:
      - [1, .nan, 3, 4]
      - [5,    6, 7, 8]
    kernel:
      - [1, 0]
      - [0, 1]
    stride: 2
    padding: 0
    expected:
      - [.nan, 11]

  - id: non-finite/nan-never-read
    rule: non-finite
    tier: strict
    why: A NaN in the unread remainder does not affect the output.
    image:
      - [1, 2, .nan]
      - [3, 4, .nan]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [17]

  - id: non-finite/nan-not-smeared
    rule: non-finite
    tier: strict
    why: A large kernel must not propagate a NaN to the whole output, as an FFT would.
    image:
      - [.nan, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    kernel:
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    stride: 1
    padding: 6
    expected:
      - [.nan, .nan, .nan, .nan, .nan, .nan, .nan, 13, 12, 11, 10, 9, 8, 7]

  - id: non-finite/infinities-cancel
    rule: non-finite
    tier: strict
    why: An infinite sum stays infinite, unless an infinity of the opposite sign makes it NaN.
    image:
      - [.inf, 1, -.inf, .inf]
      - [   1, 1,     1,    1]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 0
    expected:
      - [.inf, -.inf, .nan]

  - id: non-finite/infinite-weight-on-ring
    rule: non-finite
    tier: strict
    why: The padding's zeros are multiplied too, and infinity times zero is NaN.
    image:
      - [2]
    kernel:
      - [.inf]
    stride: 1
    padding: 1
    expected:
      - [.nan, .nan, .nan]
      - [.nan, .inf, .nan]
      - [.nan, .nan, .nan]

  - id: non-finite/overflow
    rule: non-finite
    tier: strict
    why: A sum that overflows float64 is infinite.
    image:
      - [1.0e+308, 1.0e+308]
      - [       0,        0]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 0
    expected:
      - [.inf]
