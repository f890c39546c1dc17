# yaml-language-server: $schema=schema.json
# NaN and infinity behave as in the plain loop.
format: 1
cases:
  - id: non-finite/one-nan
    rule: non-finite
    tier: strict
    why: A NaN spoils exactly the windows that cover it.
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
    why: A NaN in the leftover changes nothing.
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
    why: A large kernel must not spread a NaN over the map, as an FFT would.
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
    why: Infinity stays infinity until it meets its opposite.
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
    why: The ring's zeros are numbers, and infinity times zero is NaN.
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
    why: A sum too large for float64 is infinite.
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
