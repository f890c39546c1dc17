# yaml-language-server: $schema=schema.json
# Padding is applied first, and the first window starts at the corner of the padded image.
format: 1
cases:
  - id: both/start-in-the-ring
    rule: jump
    why: The first window is in the corner of the padding, so this stride reads only the image's centre.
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
    why: Kernel size 3, stride 2 and padding 1 are the usual way to halve an axis.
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
    why: Halving an odd size rounds up, and the last window overlaps the padding.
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
    why: With stride 3 and padding 2, the first window starts two elements outside the image.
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
    why: The unread padding is all at the end of each axis; it is not redistributed.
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
    why: A stride can skip the whole image, so that every window reads only padding.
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
    why: Padding shifts the patches, so each corner patch contains one pixel.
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
    why: The first two windows on each axis read only padding.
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
    why: Stride 3 with padding 2 differs from stride 2 with padding 3.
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
    why: The first layer of many networks has kernel size 7, stride 2 and padding 3.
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
