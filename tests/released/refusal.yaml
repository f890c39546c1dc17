# yaml-language-server: $schema=schema.json
# A call that makes no sense raises an error instead of returning a map.
format: 1
cases:
  - id: refusal/kernel-too-large
    rule: refusal
    tier: strict
    why: The kernel does not fit, so there is no map, not even an empty one.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 0
    expected: refused

  - id: refusal/kernel-too-tall
    rule: refusal
    tier: strict
    why: Fitting across is not enough.
    image:
      - [1, 2, 3, 4,  5]
      - [6, 7, 8, 9, 10]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected: refused

  - id: refusal/ring-too-thin
    rule: refusal
    tier: strict
    why: One ring of zeros is not enough for this kernel.
    image:
      - [1]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 1
    padding: 1
    expected: refused

  - id: refusal/stride-zero
    rule: refusal
    tier: strict
    why: A window that never moves has no last stop.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [2]
    stride: 0
    padding: 0
    expected: refused

  - id: refusal/stride-negative
    rule: refusal
    tier: strict
    why: The window cannot move backwards.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [2]
    stride: -1
    padding: 0
    expected: refused

  - id: refusal/stride-fractional
    rule: refusal
    tier: strict
    why: The window cannot stop between cells.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [2]
    stride: 1.5
    padding: 0
    expected: refused

  - id: refusal/padding-negative
    rule: refusal
    tier: strict
    why: A negative padding does not crop.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [2]
    stride: 1
    padding: -1
    expected: refused

  - id: refusal/ragged
    rule: refusal
    tier: strict
    why: A longer second row must not be cut off without a word.
    image:
      - [1, 2]
      - [3, 4, 5]
    kernel:
      - [2]
    stride: 1
    padding: 0
    expected: refused

  - id: refusal/empty
    rule: refusal
    tier: strict
    why: An image needs at least one cell, ring or no ring.
    image:
      - []
    kernel:
      - [2]
    stride: 1
    padding: 1
    expected: refused
