# yaml-language-server: $schema=schema.json
# Height and width are counted separately.
format: 1
cases:
  - id: rectangle/wide
    rule: rectangle
    why: Two rows and six columns give one stop down and three across.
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
    why: Six rows and two columns give three stops down and one across.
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
    why: The ring adds the same amount to two different sides.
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
    why: A single row is an image, and gets a ring above and below.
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
    why: A single column is an image, and gets a ring left and right.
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
    why: Different sides can give a square map, and the rows are still five cells long.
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
    why: Three rows and seven columns give a 2×4 map, not 4×2.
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
    why: Eleven stops across are one vector of eight and a tail of three.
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
    why: Nineteen stops across leave a tail after groups of 2, 4, 8 or 16.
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
