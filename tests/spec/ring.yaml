# yaml-language-server: $schema=schema.json
# Zero padding is added on all four sides, before the convolution.
format: 1
cases:
  - id: ring/made-visible
    rule: ring
    why: A 1×1 kernel of 1 outputs the padded image.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [1]
    stride: 1
    padding: 1
    expected:
      - [0, 0, 0, 0]
      - [0, 1, 2, 0]
      - [0, 3, 4, 0]
      - [0, 0, 0, 0]

  - id: ring/two-thick
    rule: ring
    why: Padding applies to each side, so padding 2 adds four rows and four columns.
    image:
      - [7]
    kernel:
      - [1]
    stride: 1
    padding: 2
    expected:
      - [0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0]
      - [0, 0, 7, 0, 0]
      - [0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0]

  - id: ring/zeros-not-copies
    rule: ring
    why: Summing ones counts the image elements in each window, 4 at a corner and 9 at the centre.
    image:
      - [1, 1, 1]
      - [1, 1, 1]
      - [1, 1, 1]
    kernel:
      - [1, 1, 1]
      - [1, 1, 1]
      - [1, 1, 1]
    stride: 1
    padding: 1
    expected:
      - [4, 6, 4]
      - [6, 9, 6]
      - [4, 6, 4]

  - id: ring/top-left
    rule: ring
    why: The kernel's first weight reads the top and left padding, not the opposite edge of the image.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [1, 0, 0]
      - [0, 0, 0]
      - [0, 0, 0]
    stride: 1
    padding: 1
    expected:
      - [0, 0, 0]
      - [0, 1, 2]
      - [0, 4, 5]

  - id: ring/bottom-right
    rule: ring
    why: The kernel's last weight reads the bottom and right padding.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [0, 0, 0]
      - [0, 0, 0]
      - [0, 0, 1]
    stride: 1
    padding: 1
    expected:
      - [5, 6, 0]
      - [8, 9, 0]
      - [0, 0, 0]

  - id: ring/sides-are-not-neighbours
    rule: ring
    why: The element to the left of a row is padding, not the end of the previous row.
    image:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]
    kernel:
      - [0, 0,  0]
      - [1, 0, 10]
      - [0, 0,  0]
    stride: 1
    padding: 1
    expected:
      - [ 20,  31,  42,  3]
      - [ 60,  75,  86,  7]
      - [100, 119, 130, 11]

  - id: ring/full
    rule: ring
    why: With padding k − 1 for kernel size k, every overlap of kernel and image gives an output element.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 2
    expected:
      - [ -2,  0,  2, 12,  0]
      - [ -7, 11, 16, 31, -3]
      - [-10, 31, 36, 57, -3]
      - [  7, 37, 40, 36, -3]
      - [  0, 14, 23, 26,  9]

  - id: ring/as-thick-as-the-kernel
    rule: ring
    why: Padding equal to the kernel size gives the output a border of zeros.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 1
    padding: 2
    expected:
      - [0,  0,  0, 0, 0]
      - [0,  3,  6, 0, 0]
      - [0, 11, 17, 2, 0]
      - [0,  6, 11, 4, 0]
      - [0,  0,  0, 0, 0]

  - id: ring/thicker-than-the-image
    rule: ring
    why: The padding may exceed the width of the image.
    image:
      - [1, 2]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 3
    expected:
      - [0,  0, 0, 0,  0, 0]
      - [0, -2, 0, 8,  0, 0]
      - [0,  1, 5, 5, -2, 0]
      - [0,  0, 2, 5,  2, 0]
      - [0,  0, 0, 0,  0, 0]

  - id: ring/kernel-fits-once-padded
    rule: ring
    why: A 3×3 kernel fits a 2×2 image after padding.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [ 9, 21]
      - [15, 14]

  - id: ring/kernel-fits-exactly
    rule: ring
    why: A padded 1×1 image is exactly one window.
    image:
      - [5]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [15]

  - id: ring/kernel-taller-than-image
    rule: ring
    why: Only the height needs padding for the kernel to fit.
    image:
      - [1, 2, 3, 4,  5]
      - [6, 7, 8, 9, 10]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 1
    padding: 1
    expected:
      - [8, 35, 42, 44]

  - id: ring/thinner-than-half-the-kernel
    rule: ring
    why: The padding is the given argument, not half the kernel size.
    image:
      - [5, 8, 8, 5, 4]
      - [8, 6, 6, 8, 2]
      - [2, 5, 5, 2, 6]
      - [2, 5, 5, 2, 6]
    kernel:
      - [ 1, 0, 0, 2,  0]
      - [ 0, 3, 0, 0,  0]
      - [ 0, 0, 4, 0, -1]
      - [-2, 0, 0, 0,  0]
      - [ 0, 1, 0, 0,  5]
    stride: 1
    padding: 1
    expected:
      - [43, 77, 51]
      - [58, 43, 32]
