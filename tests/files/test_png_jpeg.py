"""Image files are read with their orientation, bit depth and alpha, or are rejected."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from ringjump_lit.files.csv_dialect import Dialect
from ringjump_lit.files.raster import AlphaMode, resolve_alpha
from ringjump_lit.files.read import read_raster

RNG = np.random.default_rng(0)
RGBA = RNG.integers(0, 256, (6, 8, 4), dtype=np.uint8)
RGBA_16 = RNG.integers(0, 2**16, (6, 8, 4), dtype=np.uint16)


def read_values(path, alpha="channel"):
    return resolve_alpha(read_raster(str(path), Dialect()), AlphaMode(alpha)).values


def write_png(path, width, height, depth, colour_type, rows, extra_chunks=()):
    """Write the chunks directly, because Pillow does not support these headers."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = [b"IHDR" + header, *extra_chunks, b"IDAT" + data, b"IEND"]
    framed = [struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return path


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(
    "stored", [RGBA[..., 0], RGBA[..., :2], RGBA[..., :3], RGBA, RGBA_16[..., 0], RGBA[..., 0] > 99]
)
def test_files_written_by_pillow_round_trip(tmp_path, suffix, stored):
    Image.fromarray(stored).save(tmp_path / f"a.{suffix}", compression="tiff_lzw")
    assert np.array_equal(read_values(tmp_path / f"a.{suffix}"), stored)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_palette_is_expanded_to_rgb(tmp_path, suffix):
    image = Image.fromarray(RGBA[..., :3]).quantize(9)
    image.save(tmp_path / f"a.{suffix}")
    assert np.array_equal(read_values(tmp_path / f"a.{suffix}"), image.convert("RGB"))


@pytest.mark.parametrize(("channels", "colour_type"), [(2, 4), (3, 2), (4, 6)])
def test_16_bit_colour_png(tmp_path, channels, colour_type):
    rows = [row.astype(">u2").tobytes() for row in RGBA_16[..., :channels]]
    assert np.array_equal(
        read_values(write_png(tmp_path / "a.png", 8, 6, 16, colour_type, rows)), RGBA_16[..., :channels]
    )


def test_4_bit_grey_is_not_stretched(tmp_path):
    assert read_values(write_png(tmp_path / "a.png", 2, 1, 4, 0, [b"\x3f"])).tolist() == [[3, 15]]


def test_16_bit_planar_and_float_tiff(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", RGBA_16.transpose(2, 0, 1)[:3], photometric="rgb", planarconfig="separate")
    tifffile.imwrite(tmp_path / "b.tif", RGBA_16[..., 0] / 7, byteorder=">")
    assert np.array_equal(read_values(tmp_path / "a.tif"), RGBA_16[..., :3])
    assert np.array_equal(read_values(tmp_path / "b.tif"), RGBA_16[..., 0] / 7)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, suffix, orientation):
    image, exif = Image.fromarray(RGBA[..., :3]), Image.Exif()
    exif[274] = orientation
    image.save(tmp_path / f"a.{suffix}", exif=exif)
    expected = ImageOps.exif_transpose(Image.open(tmp_path / f"a.{suffix}"))
    assert np.array_equal(read_values(tmp_path / f"a.{suffix}"), expected)


def test_animation_is_rejected(tmp_path):
    Image.fromarray(RGBA).save(tmp_path / "a.png", save_all=True, append_images=[Image.fromarray(~RGBA)])
    with pytest.raises(ValueError, match="animation of 2 frames"):
        read_values(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "npy"])
@pytest.mark.parametrize("fraction", [0.01, 0.5, 0.9])
def test_truncated_file_is_rejected(tmp_path, suffix, fraction):
    path, noise = tmp_path / f"a.{suffix}", RNG.integers(0, 256, (60, 60), dtype=np.uint8)
    np.save(path, noise) if suffix == "npy" else Image.fromarray(noise).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * fraction)])
    with pytest.raises(ValueError, match="truncated"):
        read_values(path)


def test_oversized_image_is_rejected_from_its_header(tmp_path):
    with pytest.raises(ValueError, match=r"100000×100000×1, more than the limit of 2\*\*28"):
        read_values(write_png(tmp_path / "a.png", 10**5, 10**5, 8, 0, [b"\0"]))


def test_signature_overrides_an_image_suffix_only(tmp_path):
    for name in ("a.jpg", "a.csv", "a.npy", "a"):
        Image.fromarray(RGBA).save(tmp_path / name, "PNG")
    (tmp_path / "b.png").write_text("1,2")
    assert np.array_equal(read_values(tmp_path / "a.jpg"), RGBA)
    assert np.array_equal(read_values(tmp_path / "a"), RGBA)
    for name, kind in [("a.csv", "PNG"), ("a.npy", "PNG"), ("b.png", "text")]:
        with pytest.raises(ValueError, match=f"but holds {kind}"):
            read_values(tmp_path / name)


def test_incomplete_image_data_is_rejected(tmp_path):
    Image.fromarray(RNG.integers(0, 256, (99, 99), dtype=np.uint8)).save(tmp_path / "a.jpg")
    data = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data[:1500] + data[-2:])
    for path in (tmp_path / "a.jpg", write_png(tmp_path / "a.png", 2, 4, 8, 0, [b"ab"] * 2)):
        with pytest.raises(ValueError, match="damaged or truncated"):
            read_values(path)


def test_png_with_long_text_chunk_is_read(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "x" * 2**21, zip=True)
    Image.fromarray(RGBA).save(tmp_path / "a.png", pnginfo=text)
    assert np.array_equal(read_values(tmp_path / "a.png"), RGBA)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_jpeg_ending_in_grey_is_distinguished_from_truncation(tmp_path, options):
    path, image = tmp_path / "a.jpg", RNG.integers(0, 256, (99, 99, 3), dtype=np.uint8)
    image[60:] = 128
    Image.fromarray(image).save(path, **options)
    assert np.array_equal(read_values(path), Image.open(path))
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 2 // 3] + data[-2:])
    with pytest.raises(ValueError, match="truncated"):
        read_values(path)


def test_jpeg_with_icc_profile_after_frame_header_is_read(tmp_path):
    Image.fromarray(RGBA[..., :3]).save(path := tmp_path / "a.jpg")
    data, expected = path.read_bytes(), np.asarray(Image.open(path))
    profile = b"ICC_PROFILE\0\1\1" + bytes(200)
    segment = b"\xff\xe2" + struct.pack(">H", len(profile) + 2) + profile
    path.write_bytes(data.replace(b"\xff\xc4", segment + b"\xff\xc4", 1))
    assert np.array_equal(read_values(path), expected)


def test_12_bit_jpeg_keeps_its_depth(tmp_path):
    flat = np.full((8, 8), 3000, np.uint16)
    (tmp_path / "a.jpg").write_bytes(imagecodecs.jpeg8_encode(flat, 100, bitspersample=12))
    assert np.array_equal(read_values(tmp_path / "a.jpg"), flat)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("stored", [RGBA, RGBA[..., :2]])
def test_colours_are_multiplied_by_alpha(tmp_path, suffix, stored):
    exif = Image.Exif()
    exif[274] = 3  # Rotated by 180°.
    Image.fromarray(stored).save(path := tmp_path / f"a.{suffix}", exif=exif)
    expected = stored[..., :-1].astype(float) * stored[..., -1:] / 255
    np.testing.assert_allclose(read_values(path, "multiply"), expected[::-1, ::-1].squeeze(), rtol=1e-15)


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "extra_chunks", "multiplied", "with_alpha"),
    [
        (8, 0, b"\7\5", [b"tRNS\0\7"], [0, 5], [[7, 0], [5, 255]]),
        (4, 0, b"\x75", [b"tRNS\0\7"], [0, 5], [[7, 0], [5, 255]]),
        (16, 0, b"\0\7\1\0", [b"tRNS\0\7"], [0, 256], [[7, 0], [256, 65535]]),
        (16, 4, b"\0\x0a\x33\x33\1\0\xff\xff", [], [2, 256], [[10, 13107], [256, 65535]]),
        (8, 2, b"\1\2\3\1\2\4", [b"tRNS\0\1\0\2\0\3"], [[0, 0, 0], [1, 2, 4]], [[1, 2, 3, 0], [1, 2, 4, 255]]),
        (
            4,
            3,
            b"\1",
            [b"PLTE\5\x0a\x14\1\2\3", b"tRNS\x33"],
            [[1, 2, 4], [1, 2, 3]],
            [[5, 10, 20, 51], [1, 2, 3, 255]],
        ),
    ],
)
def test_every_kind_of_png_transparency(tmp_path, depth, colour_type, row, extra_chunks, multiplied, with_alpha):
    path = write_png(tmp_path / "a.png", 2, 1, depth, colour_type, [row], extra_chunks)
    assert read_values(path, "multiply").tolist() == [multiplied]
    assert read_values(path, "channel").tolist() == [with_alpha]


def test_damaged_ancillary_png_chunk_is_rejected(tmp_path):
    path = write_png(tmp_path / "a.png", 2, 1, 8, 0, [b"\7\5"], [b"tRNS\0\7"])
    path.write_bytes(path.read_bytes().replace(b"tRNS", b"tRNX"))
    with pytest.raises(ValueError, match="wrong CRC"):
        read_values(path)


def test_png_calibration_is_reported_as_unsupported(tmp_path):
    calibration = b"pCALdepth\0" + struct.pack(">iiBB", 0, 255, 0, 2) + b"m\x000\x0010"
    with pytest.raises(ValueError, match="unsupported PNG feature: calibration"):
        read_values(write_png(tmp_path / "a.png", 1, 1, 8, 0, [b"\7"], [calibration]))
