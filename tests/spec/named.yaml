# yaml-language-server: $schema=schema.json
# The named paddings: valid, full and same.
format: 1
cases:
  - id: named/valid
    rule: named-padding
    tier: extended
    why: Padding "valid" adds no zeros.
    image:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 1
    padding: valid
    expected:
      - [23, 29, 35]
      - [47, 53, 59]

  - id: named/full
    rule: named-padding
    tier: extended
    why: Padding "full" adds k − 1 zeros on each side, where k is the kernel size on that axis.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [1, 2, 3]
      - [4, 5, 6]
    stride: 1
    padding: full
    expected:
      - [ 6, 17, 14,  8]
      - [21, 47, 37, 18]
      - [ 9, 18, 11,  4]

  - id: named/same-odd
    rule: named-padding
    tier: extended
    why: Padding "same" preserves the size at stride 1.
    image:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: same
    expected:
      - [13, 18, 23, 41]
      - [39, 43, 51, 76]
      - [47, 49, 55, 48]

  - id: named/same-even
    rule: named-padding
    tier: extended
    why: An even kernel size needs an odd number of zeros, and the extra one follows the image.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 1
    padding: same
    expected:
      - [29,  35, 21]
      - [47,  53, 33]
      - [-9, -10,  9]

  - id: named/same-strided
    rule: named-padding
    tier: extended
    why: At stride 2, an even size needs one zero, after the image, and an odd size needs two.
    image:
      - [ 1,  2,  3,  4,  5]
      - [ 6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15]
      - [16, 17, 18, 19, 20]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: same
    expected:
      - [47, 58, 95]
      - [87, 94, 85]

  - id: named/same-never-negative
    rule: named-padding
    tier: extended
    why: When the stride leaves a remainder, padding "same" neither pads nor crops.
    image:
      - [ 1,  2,  3,  4,  5,  6]
      - [ 7,  8,  9, 10, 11, 12]
      - [13, 14, 15, 16, 17, 18]
      - [19, 20, 21, 22, 23, 24]
    kernel:
      - [2]
    stride: 3
    padding: same
    expected:
      - [ 2,  8]
      - [38, 44]
