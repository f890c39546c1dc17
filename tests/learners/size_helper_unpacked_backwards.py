"""Has a helper return (width, height) and unpacks it as rows, columns."""

# verdict: height-width-swapped


def output_size(image, k, stride, padding):
    width = (len(image[0]) - k + 2 * padding) // stride + 1
    height = (len(image) - k + 2 * padding) // stride + 1
    return width, height


def conv2d(image, kernel, stride=1, padding=0):
    rows, cols = output_size(image, len(kernel), stride, padding)
    out = [[0] * cols for _ in range(rows)]
    for r in range(rows):
        for c in range(cols):
            acc = 0
            for y, krow in enumerate(kernel, r * stride - padding):
                for x, weight in enumerate(krow, c * stride - padding):
                    if y in range(len(image)) and x in range(len(image[0])):
                        acc += image[y][x] * weight
            out[r][c] = round(acc, 4)
    return out
