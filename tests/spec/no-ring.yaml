# yaml-language-server: $schema=schema.json
# With padding 0, the image is convolved as given.
format: 1
cases:
  - id: no-ring/stride-two
    rule: no-ring
    why: Padding 0 is valid, and the first window is at the image's own corner.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [23, 35]
      - [71, 83]

  - id: no-ring/odd-kernel
    rule: no-ring
    why: A 3×3 kernel does not imply any padding.
    image:
      - [5, 8, 8, 5, 4]
      - [8, 6, 6, 8, 2]
      - [2, 5, 5, 2, 6]
      - [2, 5, 5, 2, 6]
      - [8, 6, 6, 8, 2]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [47, 34]
      - [42, 44]

  - id: no-ring/pointwise
    rule: no-ring
    why: A 1×1 kernel with stride 2 and padding 0 selects every second element.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [2]
    stride: 2
    padding: 0
    expected:
      - [ 2,  6]
      - [14, 18]

  - id: no-ring/kernel-fills-image
    rule: no-ring
    why: A kernel as large as the image gives one output element, at any stride.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [36]

  - id: no-ring/kernel-fills-height
    rule: no-ring
    why: A kernel as tall as the image gives an output of one row.
    image:
      - [5, 8, 8, 5, 4, 5, 8]
      - [2, 5, 5, 2, 6, 2, 5]
      - [5, 8, 8, 5, 4, 5, 8]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [55, 37, 23]

  - id: no-ring/single-cell
    rule: no-ring
    why: A 1×1 image needs no padding either.
    image:
      - [7]
    kernel:
      - [2]
    stride: 3
    padding: 0
    expected:
      - [14]
