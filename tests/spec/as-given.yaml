# yaml-language-server: $schema=schema.json
# The kernel is not flipped, mirrored or transposed.
format: 1
cases:
  - id: as-given/digits
    rule: as-given
    why: Weights of 1000, 100, 10 and 1 make each output's digits list its window in row-major order.
    image:
      - [1, 2, 3, 4]
      - [5, 6, 7, 8]
    kernel:
      - [1000, 100]
      - [  10,   1]
    stride: 2
    padding: 0
    expected:
      - [1256, 3478]

  - id: as-given/impulse
    rule: as-given
    why: An impulse in the image outputs the kernel rotated by 180°, because the kernel is not flipped.
    image:
      - [1]
    kernel:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    stride: 1
    padding: 2
    expected:
      - [9, 8, 7]
      - [6, 5, 4]
      - [3, 2, 1]

  - id: as-given/left-and-right
    rule: as-given
    why: A horizontal difference changes sign if the kernel is flipped horizontally.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
    kernel:
      - [-1, 1]
      - [-1, 1]
    stride: 2
    padding: 0
    expected:
      - [1, -1, -3]

  - id: as-given/top-and-bottom
    rule: as-given
    why: A vertical difference changes sign if the kernel is flipped vertically.
    image:
      - [5, 8]
      - [7, 5]
      - [5, 8]
      - [9, 7]
      - [4, 2]
      - [5, 3]
    kernel:
      - [-1, -1]
      - [ 1,  1]
    stride: 2
    padding: 0
    expected:
      - [-1]
      - [ 3]
      - [ 2]

  - id: as-given/off-diagonal
    rule: as-given
    why: A weight above the diagonal moves below it if the kernel is transposed.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [0, 1]
      - [0, 0]
    stride: 2
    padding: 0
    expected:
      - [ 2,  4]
      - [10, 12]
