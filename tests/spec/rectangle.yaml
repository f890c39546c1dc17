# yaml-language-server: $schema=schema.json
# Height and width are independent.
format: 1
cases:
  - id: rectangle/wide
    rule: rectangle
    why: A 2×6 image gives a 1×3 output.
    image:
      - [1, 2, 3,  4,  5,  6]
      - [7, 8, 9, 10, 11, 12]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [29, 41, 53]

  - id: rectangle/tall
    rule: rectangle
    why: A 6×2 image gives a 3×1 output.
    image:
      - [ 1,  2]
      - [ 3,  4]
      - [ 5,  6]
      - [ 7,  8]
      - [ 9, 10]
      - [11, 12]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [17]
      - [41]
      - [65]

  - id: rectangle/wide-with-ring
    rule: rectangle
    why: The padding adds the same amount to two different sizes.
    image:
      - [1, 2, 3, 4]
      - [5, 6, 7, 8]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [13, 18, 23, 41]
      - [23, 25, 31, 28]

  - id: rectangle/tall-with-ring
    rule: rectangle
    why: A padded buffer sized from the width is too short for this image.
    image:
      - [1, 2]
      - [3, 4]
      - [5, 6]
      - [7, 8]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [ 9, 21]
      - [23, 38]
      - [39, 56]
      - [39, 34]

  - id: rectangle/one-row
    rule: rectangle
    why: A single row is a valid image, and is padded at the top and the bottom too.
    image:
      - [1, 2, 3, 4, 5]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 1
    expected:
      - [5, 11, 11]

  - id: rectangle/one-column
    rule: rectangle
    why: A single column is a valid image, and is padded on the left and the right too.
    image:
      - [1]
      - [2]
      - [3]
      - [4]
      - [5]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 1
    expected:
      - [11]
      - [29]
      - [23]

  - id: rectangle/square-map
    rule: rectangle
    why: A non-square image can give a square output, and its rows still have five elements.
    image:
      - [ 1,  2,  3,  4,  5]
      - [ 6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15]
      - [16, 17, 18, 19, 20]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 2
    padding: 0
    expected:
      - [26, 38]
      - [86, 98]

  - id: rectangle/both-knobs
    rule: rectangle
    why: A 3×7 image gives a 2×4 output, not 4×2.
    image:
      - [5, 8, 8, 5, 4, 5, 8]
      - [2, 5, 5, 2, 6, 2, 5]
      - [5, 8, 8, 5, 4, 5, 8]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 1
    expected:
      - [21, 37, 32, 39]
      - [27, 36, 26, 31]

  - id: rectangle/wider-than-a-vector
    rule: rectangle
    why: Output width 11 is one vector of eight lanes and a tail of three.
    image:
      - [1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3]
    kernel:
      - [2]
    stride: 2
    padding: 0
    expected:
      - [2, 6, 10, 14, 18, 4, 8, 12, 16, 2, 6]

  - id: rectangle/wider-than-two-vectors
    rule: rectangle
    why: Output width 19 leaves a tail after vectors of 2, 4, 8 or 16 lanes.
    image:
      - [1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [5, 8, 11, 14, 17, 20, 16, -2, 8, 11, 14, 17, 20, 16, -2, 8, 11, 14, 11]
