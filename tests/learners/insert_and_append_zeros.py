"""Pads by inserting zeros into the lists that it was given."""

# verdict: input-modified


def conv2d(image, kernel, stride=1, padding=0):
    for _ in range(padding):
        for row in image:
            row.insert(0, 0)
            row.append(0)
        image.insert(0, [0] * len(image[0]))
        image.append([0] * len(image[0]))
    k = len(kernel)
    out = []
    for y in range(0, len(image) - k + 1, stride):
        out.append(
            [
                round(sum(image[y + i][x + j] * kernel[i][j] for i in range(k) for j in range(k)), 4)
                for x in range(0, len(image[0]) - k + 1, stride)
            ]
        )
    return out
