# yaml-language-server: $schema=schema.json
# The ring goes on first, and the jump starts in its corner.
format: 1
cases:
  - id: both/start-in-the-ring
    rule: jump
    why: The first stop is on the ring's corner, so this stride lands on the middle cell only.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [1]
    stride: 2
    padding: 1
    expected:
      - [0, 0, 0]
      - [0, 5, 0]
      - [0, 0, 0]

  - id: both/halving
    rule: jump
    why: The usual way to halve a side is kernel 3, stride 2 and padding 1.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
      - [6, 4, 4, 6, 5, 6]
      - [3, 1, 1, 3, 7, 3]
      - [6, 4, 4, 6, 5, 6]
      - [5, 3, 3, 5, 9, 5]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 1
    expected:
      - [37, 23, 38]
      - [42, 21, 60]
      - [42, 19, 58]

  - id: both/halving-odd
    rule: jump
    why: An odd side is halved upwards, and the last window reaches into the ring.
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
    padding: 1
    expected:
      - [43, 29, 15]
      - [25, 46, 52]
      - [34, 35, 12]

  - id: both/thick-ring
    rule: jump
    why: A stride of 3 over a ring of 2 starts two cells outside the image.
    image:
      - [ 1,  2,  3,  4,  5]
      - [ 6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15]
      - [16, 17, 18, 19, 20]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 3
    padding: 2
    expected:
      - [ -2,  4,  0]
      - [-21, 98, -5]

  - id: both/ring-not-rebalanced
    rule: jump
    why: The unread zeros are all at the end; the image does not move to share them out.
    image:
      - [ 1,  2,  3,  4,  5,  6]
      - [ 7,  8,  9, 10, 11, 12]
      - [13, 14, 15, 16, 17, 18]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 3
    padding: 1
    expected:
      - [17, 32]

  - id: both/image-missed
    rule: jump
    why: A stride can jump clean over the image and see only zeros.
    image:
      - [9]
    kernel:
      - [2]
    stride: 2
    padding: 1
    expected:
      - [0, 0]
      - [0, 0]

  - id: both/patches-with-ring
    rule: jump
    why: A ring shifts the patches, so each corner patch holds one pixel.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 2
    padding: 1
    expected:
      - [  4,  18, 12]
      - [ 26,  66, 44]
      - [-26, -16, 16]

  - id: both/ring-thicker-than-stride
    rule: jump
    why: The first two stops in each direction see nothing but ring.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 4
    expected:
      - [0, 0,  0, 0, 0]
      - [0, 0,  0, 0, 0]
      - [0, 0, 20, 3, 0]
      - [0, 0,  0, 0, 0]
      - [0, 0,  0, 0, 0]

  - id: both/stride-and-padding-differ
    rule: jump
    why: Stride 3 with padding 2 is not stride 2 with padding 3.
    image:
      - [5, 8, 8, 5]
      - [1, 9, 9, 1]
      - [8, 6, 6, 8]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 3
    padding: 2
    expected:
      - [0,  0, 0]
      - [0, 45, 0]

  - id: both/stem
    rule: jump
    why: The first layer of many networks has kernel 7, stride 2 and padding 3.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
      - [6, 4, 4, 6, 5, 6]
      - [3, 1, 1, 3, 7, 3]
    kernel:
      - [-3,  0,  0,  0, 3,  0, -1]
      - [ 0, -2,  0,  1, 0, -3,  0]
      - [ 3,  0, -1,  0, 2,  0, -2]
      - [ 0, -3,  0,  0, 0,  3,  0]
      - [ 2,  0, -2,  0, 1,  0, -3]
      - [ 0,  3,  0, -1, 0,  2,  0]
      - [ 1,  0, -3,  0, 0,  0,  3]
    stride: 2
    padding: 3
    expected:
      - [ 23,  11, -24]
      - [-19, -28, -11]
