"""Limits each sum to 0..255, as a photo filter would."""

# verdict: clipped


def conv2d(image, kernel, stride=1, padding=0):
    height, width, k = len(image), len(image[0]), len(kernel)
    filtered = []
    for y in range(-padding, height + padding - k + 1, stride):
        scanline = []
        for x in range(-padding, width + padding - k + 1, stride):
            level = sum(
                image[y + i][x + j] * kernel[i][j]
                for i in range(k)
                if 0 <= y + i < height
                for j in range(k)
                if 0 <= x + j < width
            )
            scanline.append(round(min(255, max(0, level)), 4))
        filtered.append(scanline)
    return filtered
