# yaml-language-server: $schema=schema.json
# The first window is at the top-left corner, and each next one is offset by the stride.
format: 1
cases:
  - id: jump/made-visible
    rule: jump
    why: A 1×1 kernel of 1 outputs the element at each window position.
    image:
      - [ 1,  2,  3,  4,  5]
      - [ 6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15]
      - [16, 17, 18, 19, 20]
      - [21, 22, 23, 24, 25]
    kernel:
      - [1]
    stride: 2
    padding: 0
    expected:
      - [ 1,  3,  5]
      - [11, 13, 15]
      - [21, 23, 25]

  - id: jump/patches
    rule: jump
    why: A stride equal to the kernel size partitions the image into patches.
    image:
      - [ 1,  2,  3,  4,  5,  6]
      - [ 7,  8,  9, 10, 11, 12]
      - [13, 14, 15, 16, 17, 18]
      - [19, 20, 21, 22, 23, 24]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 2
    padding: 0
    expected:
      - [ 50,  62,  74]
      - [122, 134, 146]

  - id: jump/overlap
    rule: jump
    why: With a stride below the kernel size, adjacent windows share elements.
    image:
      - [5, 8, 8, 5, 4, 5, 8]
      - [2, 5, 5, 2, 6, 2, 5]
      - [5, 8, 8, 5, 4, 5, 8]
      - [4, 2, 2, 4, 8, 4, 2]
      - [4, 2, 2, 4, 8, 4, 2]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [55, 37, 23]
      - [29, 36, 32]

  - id: jump/gaps
    rule: jump
    why: A stride above the kernel size leaves a row and a column unread between the windows.
    image:
      - [ 1,  2, 99,  4,  5]
      - [ 6,  7, 99,  9, 10]
      - [99, 99, 99, 99, 99]
      - [16, 17, 99, 19, 20]
      - [21, 22, 99, 24, 25]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 3
    padding: 0
    expected:
      - [ 26,  44]
      - [116, 134]

  - id: jump/three
    rule: jump
    why: Input size 7, kernel size 1 and stride 3 give output size 3.
    image:
      - [ 1,  2,  3,  4,  5,  6,  7]
      - [ 8,  9, 10, 11, 12, 13, 14]
      - [15, 16, 17, 18, 19, 20, 21]
      - [22, 23, 24, 25, 26, 27, 28]
    kernel:
      - [2]
    stride: 3
    padding: 0
    expected:
      - [ 2,  8, 14]
      - [44, 50, 56]

  - id: jump/exact-fit
    rule: jump
    why: A window that ends exactly at the edge is included.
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
    stride: 3
    padding: 0
    expected:
      - [36, 48]
      - [21, 58]

  - id: jump/longer-than-the-image
    rule: jump
    why: A stride larger than the image leaves only the first window.
    image:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 5
    padding: 0
    expected:
      - [23]

  - id: jump/only-down
    rule: jump
    why: The stride applies vertically even when only one window fits horizontally.
    image:
      - [ 1,  2,  3]
      - [ 4,  5,  6]
      - [ 7,  8,  9]
      - [10, 11, 12]
      - [13, 14, 15]
      - [16, 17, 18]
      - [19, 20, 21]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected:
      - [ 36]
      - [ 84]
      - [132]

  - id: jump/only-across
    rule: jump
    why: The stride applies horizontally even when only one window fits vertically.
    image:
      - [ 1,  2,  3,  4,  5,  6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 4
    padding: 0
    expected:
      - [41, 65, 89]
