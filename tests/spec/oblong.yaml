# yaml-language-server: $schema=schema.json
# The kernel's height and width may differ.
format: 1
cases:
  - id: oblong/row
    rule: rectangular-kernel
    tier: extended
    why: A kernel of one row reduces only the width.
    image:
      - [1, 2, 3, 4]
      - [5, 6, 7, 8]
    kernel:
      - [1, 0, -2]
    stride: 1
    padding: 0
    expected:
      - [-5,  -6]
      - [-9, -10]

  - id: oblong/column
    rule: rectangular-kernel
    tier: extended
    why: A kernel of one column reduces only the height.
    image:
      - [1, 2]
      - [3, 4]
      - [5, 6]
      - [7, 8]
    kernel:
      - [ 1]
      - [ 0]
      - [-2]
    stride: 1
    padding: 0
    expected:
      - [ -9, -10]
      - [-11, -12]

  - id: oblong/both-knobs
    rule: rectangular-kernel
    tier: extended
    why: A 2×3 kernel on a square image gives a different output size on each axis.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [1, 2,  3]
      - [4, 5, -6]
    stride: 2
    padding: 1
    expected:
      - [-7, -1]
      - [13, 67]
      - [68, 92]
