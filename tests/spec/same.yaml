# yaml-language-server: $schema=schema.json
# Padding (k − 1) / 2 for kernel size k preserves the image's size at stride 1.
format: 1
cases:
  - id: same/identity
    rule: ring
    why: A single 1 at the kernel's centre outputs the image.
    image:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]
    kernel:
      - [0, 0, 0]
      - [0, 1, 0]
      - [0, 0, 0]
    stride: 1
    padding: 1
    expected:
      - [1,  2,  3,  4]
      - [5,  6,  7,  8]
      - [9, 10, 11, 12]

  - id: same/three
    rule: ring
    why: A 3×3 kernel needs padding 1.
    image:
      - [5, 8, 8, 5]
      - [1, 9, 9, 1]
      - [8, 6, 6, 8]
      - [1, 9, 9, 1]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [ 9, 45, 55, 11]
      - [42, 68, 51, 44]
      - [18, 53, 81, 33]
      - [28, 55, 37, 16]

  - id: same/five
    rule: ring
    why: A 5×5 kernel needs padding 2.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
      - [6, 4, 4, 6, 5, 6]
      - [3, 1, 1, 3, 7, 3]
      - [6, 4, 4, 6, 5, 6]
    kernel:
      - [ 1, 0, 0, 2,  0]
      - [ 0, 3, 0, 0,  0]
      - [ 0, 0, 4, 0, -1]
      - [-2, 0, 0, 0,  0]
      - [ 0, 1, 0, 0,  5]
    stride: 1
    padding: 2
    expected:
      - [32, 63, 47, 43, 16, 15]
      - [22, 40, 51, 47, 46, 27]
      - [56, 77, 58, 75, 57, 55]
      - [17, 25, 12, 34, 51, 20]
      - [28, 27, 32, 35, 45, 51]

  - id: same/edges
    rule: ring
    why: An edge filter responds to the zero padding, even in a constant image.
    image:
      - [5, 5, 5, 5]
      - [5, 5, 5, 5]
      - [5, 5, 5, 5]
    kernel:
      - [-1, 0, 1]
      - [-2, 0, 2]
      - [-1, 0, 1]
    stride: 1
    padding: 1
    expected:
      - [15, 0, 0, -15]
      - [20, 0, 0, -20]
      - [15, 0, 0, -15]
