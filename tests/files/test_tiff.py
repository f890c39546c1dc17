"""A TIFF file is read as the values that it represents, or is rejected."""

import logging
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile

from ringjump_lit.files.csv_dialect import Dialect
from ringjump_lit.files.raster import AlphaMode, resolve_alpha
from ringjump_lit.files.read import read_raster

GREY = np.arange(1, 49, dtype=np.uint8).reshape(6, 8)
STACK = np.stack([GREY, GREY + 50, GREY + 100])


@pytest.fixture(autouse=True)
def disable_logging():
    """No result may depend on a library's log messages."""
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


def read_tiff(path, **dialect):
    return read_raster(str(path), Dialect(**dialect))


@pytest.mark.parametrize(("dtype", "text"), [("int16", "-9999"), ("float32", "-3.4028235e+38"), ("float32", "0.1")])
def test_no_data_becomes_nan(path, dtype, text):
    stored, expected = GREY.astype(dtype), GREY.astype(float)
    stored[2, 3], expected[2, 3] = float(text), np.nan
    tifffile.imwrite(path, stored, extratags=[(42113, "s", 0, text)])
    assert np.array_equal(read_tiff(path).values, expected, equal_nan=True)
    assert read_tiff(path).notes == ("read 1 no-data or masked values as NaN",)
    assert read_tiff(path, missing=0).values[2, 3] == 0


def test_extreme_nodata_value_matches_with_few_digits(path):
    stored = np.array([[np.finfo("f4").min, 1], [-1e38, np.finfo("f4").max]], "f4")
    tifffile.imwrite(path, stored, extratags=[(42113, "s", 0, "-3.40282e+38")])
    assert np.isnan(read_tiff(path).values).tolist() == [[True, False], [False, False]]


def test_masks_and_overviews_are_not_pages(path):
    with tifffile.TiffWriter(path) as tiff:
        for step, reduced in [(1, 0), (2, 1)]:
            tiff.write(GREY[::step, ::step], subfiletype=reduced, metadata=None)
            mask = ~np.eye(6, 8, dtype=bool)[::step, ::step]
            tiff.write(mask, subfiletype=4 + reduced, photometric="mask", metadata=None)
    expected = np.where(np.eye(6, 8), np.nan, GREY)
    assert np.array_equal(read_tiff(path).values, expected, equal_nan=True)


def test_full_image_in_subifd_is_preferred_to_thumbnail(path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(GREY[::2, ::2], subfiletype=1, subifds=1)
        tiff.write(GREY)
    assert np.array_equal(read_tiff(path).values, GREY)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"ome": True, "photometric": "minisblack"},
        {"volumetric": True, "tile": (16, 16), "photometric": "minisblack"},
    ],
)
def test_stack_formats_round_trip(path, options):
    tifffile.imwrite(path, STACK, **options)
    assert read_tiff(path).stack_shape == (3,) and np.array_equal(read_tiff(path).values, STACK)


def test_stack_with_missing_directory_is_rejected(path):
    with tifffile.TiffWriter(path) as tiff:
        for page in STACK:
            tiff.write(page, metadata=None)
    with tifffile.TiffFile(path) as tiff:
        last = tiff.pages[-1].offset
    path.write_bytes(path.read_bytes()[:last])
    with pytest.raises(ValueError, match="truncated"):
        read_tiff(path)


def test_file_of_ome_set_gives_its_own_pages(path):
    data = "".join(
        f'<TiffData FirstZ="{z}"><UUID FileName="{name}">urn:uuid:{z}</UUID></TiffData>'
        for z, name in enumerate(["a.tif", "b.tif"])
    )
    sizes = 'SizeX="8" SizeY="6" SizeZ="2" SizeC="1" SizeT="1" DimensionOrder="XYZCT" Type="uint8"'
    xml = f'<OME UUID="urn:uuid:0"><Image><Pixels {sizes}>{data}</Pixels></Image></OME>'
    tifffile.imwrite(path, GREY, description=xml, metadata=None)
    assert np.array_equal(read_tiff(path).values, GREY)


def test_pages_of_different_shapes_are_rejected(path):
    for values in (GREY, GREY[1:]):
        tifffile.imwrite(path, values, append=True)
    with pytest.raises(ValueError, match=r"differ in shape, dtype or colour model \(6×8 uint8, 5×8 uint8\)"):
        read_tiff(path)


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (GREY, {"imagej": True, "colormap": np.outer([0, 256, 0], range(256)).astype("u2")}),
        (GREY.astype("f4"), {"photometric": "miniswhite"}),
    ],
)
def test_display_lookup_table_does_not_change_values(path, stored, options):
    tifffile.imwrite(path, stored, **options)
    assert np.array_equal(read_tiff(path).values, GREY)
    assert "look-up table" in read_tiff(path).notes[0]


def test_planar_ycbcr_is_converted_to_rgb(path):
    planes = np.uint8([76, 85, 255])[:, None, None] * np.ones((3, 16, 16), np.uint8)
    tifffile.imwrite(path, planes, photometric="ycbcr", planarconfig="separate", subsampling=(1, 1))
    assert np.abs(read_tiff(path).values[0, 0] - np.array([255, 0, 0])).max() <= 1


def write_with_patched_tag(path, code, field_offset, value):
    """Write `value` over the two bytes at `field_offset` in the entry of tag `code`."""
    tifffile.imwrite(path, GREY.astype("f4"), rowsperstrip=2, extratags=[(65000, "H", 1, 7), (42113, "s", 0, "-9999")])
    with tifffile.TiffFile(path) as tiff:
        offset = tiff.pages.first.tags[code].offset + field_offset
    data = path.read_bytes()
    path.write_bytes(data[:offset] + value.to_bytes(2, "little") + data[offset + 2 :])
    return path


def test_unknown_tags_and_codecs_are_not_damage(path):
    assert np.array_equal(read_tiff(write_with_patched_tag(path, 262, 0, 263)).values, GREY)
    assert np.array_equal(read_tiff(write_with_patched_tag(path, 65000, 2, 99)).values, GREY)
    with pytest.raises(ValueError, match="unsupported TIFF feature: compression 12345"):
        read_tiff(write_with_patched_tag(path, 259, 8, 12345))


def test_georeferencing_loss_is_reported(path):
    tifffile.imwrite(path, GREY, extratags=[(33922, "d", 6, (0, 0, 0, 500, 400, 0))])
    assert "not georeferenced" in read_tiff(path).notes[0]


def build_gdal_metadata_tag(*items):
    xml = "".join(f'<Item name="X" sample="{band}" role="{role}">{value}</Item>' for band, role, value in items)
    return 42112, "s", 0, f"<GDALMetadata>{xml}</GDALMetadata>"


def write_imagej(path, stored, metadata):
    tifffile.imwrite(path, stored, description=f"ImageJ=1.54f\n{metadata}", metadata=None)


def test_imagej_linear_calibration_is_applied(path):
    write_imagej(path, np.uint16([[31768, 32768, 33168]]), "cf=0\nc0=-32768.0\nc1=1.0")
    assert read_tiff(path).values.tolist() == [[-1000, 0, 400]]
    tifffile.imwrite(path, STACK, imagej=True, metadata={"cf": 0, "c0": 3, "c1": 0.5})
    assert np.array_equal(read_tiff(path).values, STACK / 2 + 3)


@pytest.mark.parametrize("metadata", ["cf=1\nc0=0\nc1=1\nc2=3", "cf=21", "cf=0\nc0=-9\nc1=1\nzeroclip=true"])
def test_imagej_nonlinear_calibration_is_rejected(path, metadata):
    write_imagej(path, GREY, metadata)
    with pytest.raises(ValueError, match="calibration that is not linear"):
        read_tiff(path)


def test_gdal_calibration_is_applied_to_each_band_after_nodata(path):
    tags = [build_gdal_metadata_tag((0, "offset", 200), (0, "scale", 0.01), (1, "scale", 2)), (42113, "s", 0, "300")]
    stored = np.int16([[[10000, 5], [10100, 300]]])
    tifffile.imwrite(path, stored, photometric="minisblack", planarconfig="contig", extratags=tags)
    np.testing.assert_array_equal(read_tiff(path).values, [[[300, 10], [301, np.nan]]])
    assert read_tiff(path, missing=-1).values[0, 1, 1] == -1


@pytest.mark.parametrize(("geo_key", "expected"), [(4096, GREY / 2 + 50), (3072, GREY)])
def test_geotiff_z_scale_applies_only_with_vertical_crs(path, geo_key, expected):
    tags = [(33550, "d", 3, (1, 1, 0.5)), (33922, "d", 6, (0, 0, 0, 5, 9, 50))]
    tifffile.imwrite(path, GREY, extratags=[*tags, (34735, "H", 8, (1, 1, 0, 1, geo_key, 0, 1, 5773))])
    assert np.array_equal(read_tiff(path).values, expected)


def test_md_gel_calibration_is_applied_only_if_linear(path):
    tifffile.imwrite(path, GREY, metadata=None, extratags=[(33445, "I", 1, 128), (33446, "2I", 1, (1, 4))])
    assert np.array_equal(read_tiff(path).values, GREY / 4)
    tifffile.imwrite(path, GREY, metadata=None, extratags=[(33445, "I", 1, 2), (33446, "2I", 1, (1, 4))])
    with pytest.raises(ValueError, match="not linear"):
        read_tiff(path)


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_lerc_mask_becomes_nan(path, dtype):
    is_valid = ~np.eye(6, 8, dtype=bool)
    strip = imagecodecs.lerc_encode(GREY.astype(dtype), masks=is_valid)
    tifffile.imwrite(path, iter([strip]), shape=GREY.shape, dtype=dtype, compression="lerc")
    np.testing.assert_array_equal(read_tiff(path).values, np.where(is_valid, GREY, np.nan))


@pytest.mark.parametrize("compression", [None, "lerc"])
@pytest.mark.parametrize(("tags", "expected"), [([], np.nan), ([(33922, "d", 6, (0,) * 6)], 0)])
def test_omitted_tile_is_nan_unless_georeferenced(path, compression, tags, expected):
    tiles = iter([np.ones((16, 16), "u1"), None])
    tifffile.imwrite(path, tiles, shape=(16, 32), dtype="u1", tile=(16, 16), compression=compression, extratags=tags)
    np.testing.assert_array_equal(read_tiff(path).values[3, [15, 16]], [1, expected])


@pytest.mark.parametrize("colorspace", ["srgb", "sycc"])
def test_jpeg2000_ycbcr_is_converted_once(path, colorspace):
    stored = np.tile(np.uint8([76, 85, 255]), (16, 16, 1))
    strip = imagecodecs.jpeg2k_encode(stored, colorspace=colorspace, codecformat="jp2", reversible=True)
    options = {"photometric": "ycbcr", "subsampling": (1, 1), "compression": "jpeg2000"}
    tifffile.imwrite(path, iter([strip]), shape=stored.shape, dtype="u1", **options)
    assert np.abs(read_tiff(path).values - np.array([254, 0, 0])).max() <= 1


@pytest.mark.parametrize(
    ("dtype", "kind", "alpha", "expected"),
    [
        ("u1", "unassalpha", [0, 51, 255], [0, 2, 10]),
        ("u1", "assocalpha", [10, 51, 255], [10, 10, 10]),
        ("u2", "unassalpha", [0, 13107, 65535], [0, 2, 10]),
        ("f4", "unassalpha", [0, 0.5, 1], [0, 5, 10]),
        ("f4", "unassalpha", [0, 255, 255], [0, 10, 10]),
    ],
)
def test_alpha_is_applied_once(path, dtype, kind, alpha, expected):
    stored = np.dstack([[10, 10, 10], alpha]).astype(dtype)
    # The no-data value must not match alpha.
    tifffile.imwrite(path, stored, photometric="minisblack", extrasamples=[kind], extratags=[(42113, "s", 0, "255")])
    assert resolve_alpha(read_tiff(path), AlphaMode.MULTIPLY).values.tolist() == [expected]
    assert np.array_equal(resolve_alpha(read_tiff(path), AlphaMode.CHANNEL).values, stored)


def test_alpha_outside_its_range_is_rejected(path):
    tifffile.imwrite(path, np.float32([[[1, 7], [1, 0]]]), photometric="minisblack", extrasamples=["unassalpha"])
    with pytest.raises(ValueError, match="--alpha channel"):
        resolve_alpha(read_tiff(path), AlphaMode.MULTIPLY)


@pytest.mark.parametrize(
    ("code", "field_offset", "value", "message"),
    [
        (339, 2, 99, "tag 339 has data type 99"),
        (42113, 10, 15, "tag 42113, at offset .* is outside the file"),
        (278, 8, 1, "lists 3 of its 6 strips"),
        (256, 8, 9, "holds 64 of 72 bytes"),
    ],
)
def test_damaged_tag_is_rejected(path, code, field_offset, value, message):
    with pytest.raises(ValueError, match=f"damaged or truncated.*{message}"):
        read_tiff(write_with_patched_tag(path, code, field_offset, value))


def test_short_compressed_strip_is_rejected(path):
    tifffile.imwrite(path, iter([zlib.compress(GREY[:5].tobytes())]), shape=(6, 8), dtype="u1", compression="zlib")
    with pytest.raises(ValueError, match="holds 40 of 48 bytes"):
        read_tiff(path)


def test_directory_cycle_is_rejected(path):
    tifffile.imwrite(path, GREY)
    data = bytearray(path.read_bytes())
    link_offset = 10 + 12 * data[8]
    data[link_offset : link_offset + 4] = data[4:8]
    path.write_bytes(data)
    with pytest.raises(ValueError, match="linked twice"):
        read_tiff(path)


def test_ome_stack_with_missing_page_is_rejected(path):
    tifffile.imwrite(path, STACK, ome=True, photometric="minisblack", metadata={"axes": "ZYX"})
    path.write_bytes(path.read_bytes().replace(b'SizeZ="3"', b'SizeZ="4"'))
    with pytest.raises(ValueError, match="declares pages"):
        read_tiff(path)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "truncate": True},
        {"truncate": True, "photometric": "minisblack"},
        {"imagej": True},
        {"ome": True, "photometric": "minisblack", "compression": "lzw", "bigtiff": True},
    ],
)
def test_truncated_stack_is_never_misread(path, options):
    tifffile.imwrite(path, STACK, **options)
    data, rejected_count = path.read_bytes(), 0
    for size in range(4, len(data), 7):
        path.write_bytes(data[:size])
        try:
            values = read_tiff(path).values
        except ValueError as error:
            assert "damaged or truncated" in str(error)
            rejected_count += 1
        else:
            assert np.array_equal(values, STACK)  # Only padding was removed.
    assert rejected_count > 50
