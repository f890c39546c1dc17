# yaml-language-server: $schema=schema.json
# The kernel is not flipped, mirrored or transposed.
format: 1
cases:
  - id: as-given/digits
    rule: as-given
    why: Weights of 1000, 100, 10 and 1 spell out each window in reading order.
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
    why: A single 1 in the image prints the kernel upside down, because the kernel is not.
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
    why: A left-to-right difference changes sign if the kernel is mirrored.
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
    why: A top-to-bottom difference changes sign if the kernel is upside down.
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
    why: A weight above the diagonal moves below it if the indices are exchanged.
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
