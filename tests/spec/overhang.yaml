# yaml-language-server: $schema=schema.json
# A last window that does not fit is dropped, never shifted back. No window reads a 99.
format: 1
cases:
  - id: overhang/last-column-dropped
    rule: overhang
    why: Five columns fit two windows of width 2 at stride 2; the fifth column is never read.
    image:
      - [1, 2, 3, 4, 99]
      - [6, 7, 8, 9, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [26, 38]

  - id: overhang/last-row-dropped
    rule: overhang
    why: Five rows fit two windows of height 2 at stride 2; the fifth row is never read.
    image:
      - [ 1,  2]
      - [ 3,  4]
      - [ 5,  6]
      - [ 7,  8]
      - [99, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [17]
      - [41]

  - id: overhang/both-dropped
    rule: overhang
    why: Both axes can have a remainder.
    image:
      - [ 1,  2,  3,  4, 99]
      - [ 6,  7,  8,  9, 99]
      - [11, 12, 13, 14, 99]
      - [16, 17, 18, 19, 99]
      - [99, 99, 99, 99, 99]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 2
    padding: 0
    expected:
      - [ 43,  55]
      - [103, 115]

  - id: overhang/one-of-three
    rule: overhang
    why: At stride 3, the remainder is one column.
    image:
      - [1, 2, 3,  4,  5, 99]
      - [7, 8, 9, 10, 11, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 3
    padding: 0
    expected:
      - [29, 47]

  - id: overhang/two-of-three
    rule: overhang
    why: At stride 3, the remainder is two columns, one too few for another window.
    image:
      - [1, 2,  3,  4,  5, 99, 99]
      - [8, 9, 10, 11, 12, 99, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 3
    padding: 0
    expected:
      - [32, 50]

  - id: overhang/different-leftovers
    rule: overhang
    why: The remainder is one row and two columns.
    image:
      - [ 5,  8,  8,  5,  4,  5, 99, 99]
      - [ 9,  7,  7,  9,  3,  9, 99, 99]
      - [ 4,  2,  2,  4,  8,  4, 99, 99]
      - [ 5,  3,  3,  5,  9,  5, 99, 99]
      - [ 2,  5,  5,  2,  6,  2, 99, 99]
      - [ 5,  3,  3,  5,  9,  5, 99, 99]
      - [99, 99, 99, 99, 99, 99, 99, 99]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 3
    padding: 0
    expected:
      - [44, 46]
      - [35, 67]

  - id: overhang/overlapping-windows
    rule: overhang
    why: Overlapping windows can leave a remainder too.
    image:
      - [ 5,  8,  8,  5,  4, 99]
      - [ 5,  3,  3,  5,  9, 99]
      - [ 6,  4,  4,  6,  5, 99]
      - [99, 99, 99, 99, 99, 99]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [36, 53]

  - id: overhang/one-stop-only
    rule: overhang
    why: The first window fits, but a second one at this stride does not.
    image:
      - [ 1,  2, 99]
      - [ 4,  5, 99]
      - [99, 99, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [20]

  - id: overhang/pointwise
    rule: overhang
    why: A 1×1 kernel can leave a remainder too.
    image:
      - [ 1,  2,  3,  4, 99, 99]
      - [99, 99, 99, 99, 99, 99]
    kernel:
      - [2]
    stride: 3
    padding: 0
    expected:
      - [2, 8]

  - id: overhang/only-ring-dropped
    rule: overhang
    why: The remainder is the last row and column of padding, so every pixel is still read.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 1
    expected:
      - [13, 23]
      - [71, 83]

  - id: overhang/ring-and-data-dropped
    rule: overhang
    why: The remainder includes the right padding and the image's last column.
    image:
      - [ 1,  2,  3,  4, 99]
      - [ 6,  7,  8,  9, 99]
      - [11, 12, 13, 14, 99]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 3
    padding: 1
    expected:
      - [ 3, 12]
      - [22, 41]
