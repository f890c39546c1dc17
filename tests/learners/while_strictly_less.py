"""Tests whether the window fits with < where <= is needed."""

# verdict: exact-fit-dropped


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    h, w = len(image) + 2 * padding, len(image[0]) + 2 * padding
    big = [[0] * w for _ in range(h)]
    for r, row in enumerate(image):
        big[r + padding][padding : w - padding] = row
    answer = []
    y = 0
    while y + k < h:
        line = []
        x = 0
        while x + k < w:
            s = 0
            for t in range(k * k):
                s += big[y + t // k][x + t % k] * kernel[t // k][t % k]
            line.append(round(s, 4))
            x += stride
        answer.append(line)
        y += stride
    return answer
