# yaml-language-server: $schema=schema.json
# A kernel of even size has no centre, and is anchored at its top-left corner.
format: 1
cases:
  - id: even/corner
    rule: any-size
    why: The first weight multiplies the first element of the window.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [1, 0]
      - [0, 0]
    stride: 2
    padding: 0
    expected:
      - [1,  3]
      - [9, 11]

  - id: even/grows-by-one
    rule: any-size
    why: A 2×2 kernel with padding 1 makes each output axis one larger than the image's.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 1
    padding: 1
    expected:
      - [ 4, 11, 18,  9]
      - [14, 29, 35, 21]
      - [-8, -6, -7,  6]

  - id: even/shrinks-by-one
    rule: any-size
    why: A 4×4 kernel with padding 1 makes each output axis one smaller than the image's.
    image:
      - [5, 8, 8, 5, 4]
      - [8, 6, 6, 8, 2]
      - [2, 5, 5, 2, 6]
      - [2, 5, 5, 2, 6]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 1
    padding: 1
    expected:
      - [39, 64, 68, 41]
      - [65, 46, 82, 62]
      - [18, 43, 57, 36]

  - id: even/halving
    rule: any-size
    why: Kernel size 4, stride 2 and padding 1 halve an even size with no remainder.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
      - [6, 4, 4, 6, 5, 6]
      - [3, 1, 1, 3, 7, 3]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 2
    padding: 1
    expected:
      - [22, 64, 28]
      - [21, 31, 42]

  - id: even/half-the-kernel
    rule: any-size
    why: Padding k // 2 does not preserve the size when the kernel size k is even.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 1
    padding: 2
    expected:
      - [31, 30,  0, -4]
      - [50, 45, 15, 11]
      - [ 5, 19, 50, 52]
      - [ 0, 22, 40, 32]
