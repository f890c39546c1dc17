"""`ringjump conv`."""

import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image
from reference import assert_same_bits, compute_border_reference, compute_reference

from ringjump_lit import kernels
from ringjump_lit.cli import main
from ringjump_lit.engines.runtime.thread_pool import raise_if_cancelled
from ringjump_lit.files.raster import Raster
from ringjump_lit.files.write import format_grid

GREY = np.random.default_rng(0).integers(0, 256, (9, 12), dtype=np.uint8)
COLOUR = np.dstack([GREY, GREY[::-1], ~GREY])
RGBA = np.dstack([COLOUR, GREY // 2])
SOBEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]


@pytest.fixture
def run_conv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(GREY).save("grey.png")
    Image.fromarray(COLOUR).save("colour.png")
    return lambda arguments, **options: CliRunner().invoke(
        main, ["conv", *arguments.split()], catch_exceptions=False, **options
    )


READERS = {
    "npy": np.load,
    "csv": lambda name: np.loadtxt(name, delimiter=","),
    "json": lambda name: json.loads(Path(name).read_text()),
    "tif": tifffile.imread,
}


@pytest.mark.parametrize("suffix", READERS)
def test_lossless_formats_match_reference(run_conv, suffix):
    result = run_conv(f"grey.png -k box:3 -s 2x3 -p 1x0 --round 4 -o out.{suffix}")
    assert_same_bits(
        READERS[suffix](f"out.{suffix}"), compute_reference(GREY, [[1 / 9] * 3] * 3, (2, 3), ((1, 1), (0, 0)))
    )
    assert result.stderr == f"grey.png: 9×12 → 5×4 in out.{suffix}; nothing dropped\n"


@pytest.mark.parametrize("suffix", ["npy", "json", "tif"])
def test_channels_are_convolved_separately(run_conv, suffix):
    run_conv(f"colour.png -k sobel-x -s 2 -o out.{suffix}")
    expected = np.dstack([compute_reference(COLOUR[..., c], SOBEL, (2, 2)) for c in range(3)])
    assert_same_bits(READERS[suffix](f"out.{suffix}"), expected)


def test_grey_is_unrounded_luma(run_conv):
    run_conv("colour.png -k [[1]] --grey --round 4 -o out.npy")
    luma = COLOUR[..., 0] * 0.299 + COLOUR[..., 1] * 0.587 + COLOUR[..., 2] * 0.114
    assert_same_bits(np.load("out.npy"), compute_reference(luma, [[1]]))


def test_pipe_receives_csv_and_dropped_pixels_are_reported(run_conv):
    Path("k.txt").write_text("weights\n1 0\n0 2\n")
    result = run_conv("-k k.txt -s 2", input="1;2;3;4;99\n5;6;7,5;8;99\n")
    assert result.stdout == "13.0,19.0\n"
    assert "kernel: skipped line 1" in result.stderr
    assert "2×5 → 1×2; dropped 1 column of image" in result.stderr
    assert run_conv("- -k [[1]]", input=Path("grey.png").read_bytes()).stdout.count("\n") == 9


def test_terminal_grid_is_aligned_and_shortens_fractions():
    raster = Raster(np.array([[1, -20.5], [12345678, 1 / 3]]))
    assert list(format_grid(raster, show_all_digits=False)) == ["       1     -20.5", "12345678  0.333333"]
    assert list(format_grid(raster, show_all_digits=True))[1].endswith(" 0.3333333333333333")


def test_png_output_reports_its_range(run_conv):
    result = run_conv("[[1,-4,0]] -k [[1]] -o out.png")
    assert "values -4 to 1, drawn as blue -4, white 0, orange 4" in result.stderr
    assert Image.open("out.png").getpixel((2, 0)) == (255, 255, 255)


def test_batch_continues_after_invalid_file_with_distinct_outputs(run_conv):
    Path("bad.png").write_text("oops")
    Path("sub").mkdir()
    np.save("grey.npy", GREY // 2)
    np.save("sub/grey.npy", GREY // 3)
    result = run_conv(". sub/grey.npy -k [[1]] -o out")
    assert result.exit_code == 1
    assert "Error: bad.png: is named .png" in result.stderr
    assert "1 of 5 inputs failed" in result.stderr
    results = {"colour": COLOUR, "grey.png": GREY, "grey.npy": GREY // 2, "grey.npy-2": GREY // 3}
    assert sorted(os.listdir("out")) == sorted(f"{name}.npy" for name in results)
    assert all(np.array_equal(np.load(f"out/{name}.npy"), values) for name, values in results.items())


@pytest.mark.parametrize(
    "arguments",
    [
        "grey.png -k k.csv -o grey.png",
        "grey.png -k k.csv -o link.png",
        "grey.png -k k.csv -o k.csv",
        "grey.png colour.png -k k.csv -o . --format png",
    ],
)
def test_input_is_never_replaced(run_conv, arguments):
    Path("k.csv").write_text("2")
    Path("link.png").symlink_to("grey.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "would replace an input" in run_conv(arguments).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_failed_write_preserves_existing_output(run_conv, monkeypatch):
    def fail_with_enospc(file, *_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    Path("out.npy").write_text("old")
    monkeypatch.setattr("ringjump_lit.cli.conv.write_raster", fail_with_enospc)
    assert "cannot write out.npy: No space left" in run_conv("grey.png -k box:2 -o out.npy").stderr
    assert Path("out.npy").read_text() == "old"
    assert len(os.listdir()) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.png -k box:2", "absent.png: No such file"),
        ("grey.png -k sobel", "nor one of sobel-x"),
        ("grey.png -k box:0", "is 0"),
        ("grey.png -k box:99999999", "from 1 to 2001"),
        ("grey.png -k gaussian:wide", "the names are"),
        ("grey.png -k [[1,2],[3]]", "ragged"),
        ("grey.png -k [[1,", "not a 2-D array literal"),
        ("grey.png -k box:11", "padding=1 would make it fit"),
        ("grey.png -k box:2 -s 0", "stride is 0"),
        ("grey.png -k box:2 --dilation 0", "dilation is 0"),
        ("grey.png -k box:3 --dilation 5", "spans 11×11"),
        ("grey.png -k box:2 --border mirror", "'reflect'"),
        ("grey.png -k box:2 -s 1.5", "--stride"),
        ("grey.png -k box:2 -p 999999", "2**33 elements"),
        ("grey.png -k box:2 -o out.bmp", "end it with"),
        ("grey.png -k box:2 -o absent/out.npy", "cannot write"),
        ("grey.png colour.png -k box:2", "need a directory"),
        ("colour.png -k box:2", "CSV cannot hold"),
        ("[[[1]]] -k [[1]]", "--channel-axis"),
        ("grey.png", "--kernel"),
    ],
)
def test_errors_are_one_line(run_conv, arguments, cause):
    result = run_conv(arguments)
    assert result.exit_code > 0
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_named_kernels():
    assert kernels.named("sobel-x").tolist() == kernels.named("Sobel-Y").T.tolist() == SOBEL
    assert (kernels.named("laplace").sum(), kernels.named("sharpen").sum()) == (0, 1)
    gaussian = kernels.named("gaussian:1.5")
    assert (gaussian.shape, gaussian.sum()) == ((11, 11), pytest.approx(1))
    assert gaussian[5, 8] / gaussian[5, 5] == pytest.approx(np.exp(-2))


def test_help_and_version():
    assert "Examples" in CliRunner().invoke(main, ["conv", "--help"]).stdout
    version = CliRunner().invoke(main, ["--version"]).stdout.split()[-1]
    assert f"version = {version}\n" in (Path(__file__).parents[2] / "settings.ini").read_text()


def test_batch_replaces_files_only_with_overwrite(run_conv):
    Path("grey.tif").write_text("an original")
    result = run_conv("colour.png grey.png -k [[1]] -o . --format tif")
    assert result.exit_code == 1 and "--overwrite" in result.stderr
    assert Path("grey.tif").read_text() == "an original" and not Path("colour.tif").exists()
    run_conv("colour.png grey.png -k [[1]] -o . --format tif --overwrite")
    assert np.array_equal(tifffile.imread("grey.tif"), GREY)


def test_input_directory_is_not_the_output_and_excludes_the_kernel(run_conv):
    Path("k.csv").write_text("2")
    assert "is the input directory" in run_conv(f". -k k.csv -o ../{Path.cwd().name} --overwrite").stderr
    assert run_conv(". -k k.csv -o out").exit_code == 0
    assert sorted(os.listdir("out")) == ["colour.npy", "grey.npy"]


def test_file_identity_without_inode_numbers(run_conv, monkeypatch):
    stat = os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: os.stat_result([(s := stat(*a, **k))[0], 0, *s[2:]]))
    Path("out.npy").write_text("old")
    assert run_conv("grey.png -k [[1]] -o out.npy").exit_code == 0
    assert "would replace an input" in run_conv("grey.png -k [[1]] -o ./grey.png").stderr


@pytest.mark.parametrize(
    "pages", [GREY[None].repeat(3, 0) + np.uint8([[[0]], [[1]], [[2]]]), np.stack([RGBA[..., :3], RGBA[..., 1:]])]
)
def test_stack_is_convolved_and_written_page_by_page(run_conv, pages):
    first, *rest = map(Image.fromarray, pages)
    first.save("stack.tif", save_all=True, append_images=rest)
    run_conv("stack.tif -k sobel-x -s 2 -o out.tif")
    with tifffile.TiffFile("out.tif") as tiff:
        assert len(tiff.pages) == len(pages)
        for page, written in zip(pages, tiff.pages):
            planes = [compute_reference(plane, SOBEL, (2, 2)) for plane in np.atleast_3d(page).transpose(2, 0, 1)]
            assert_same_bits(written.asarray(), np.dstack(planes).squeeze())
    assert "pages; give -o with .tif" in run_conv("stack.tif -k sobel-x -o out.png").stderr


def test_leading_channels_are_written_as_pages(run_conv):
    np.save("frames.npy", RGBA.transpose(2, 0, 1))
    run_conv("frames.npy -k [[1]] --channel-axis 0 -o out.tif")
    with tifffile.TiffFile("out.tif") as tiff:
        assert [page.shape for page in tiff.pages] == [GREY.shape] * 4


def test_keyboard_interrupt_cancels_all_files_of_a_batch(run_conv, monkeypatch, request):
    # A background job of a shell inherits an ignored SIGINT.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous_handler))
    started, worker_is_busy = [], threading.Event()

    def convolve_tiles(operation, image, *arguments):
        if image.ndim == 2:
            assert worker_is_busy.wait(30)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for tile in range(500):
            raise_if_cancelled()
            started.append(tile)
            worker_is_busy.set()
            time.sleep(0.01)
        return image

    monkeypatch.setattr("ringjump_lit.cli.conv.dispatch_call", convolve_tiles)
    monkeypatch.setattr("ringjump_lit.cli.conv.get_thread_count", lambda: 2)
    assert run_conv("grey.png colour.png -k [[1]] -o out").exit_code == 1
    assert 0 < len(started) < 100
    assert not os.listdir("out")


@pytest.mark.parametrize("border", ["zeros", "edge", "reflect", "symmetric", "wrap"])
def test_dilation_and_border(run_conv, border):
    result = run_conv(f"grey.png -k sobel-x -s 1x2 -p 3x1 --dilation 2x3 --border {border} -o out.npy")
    parameters = (1, 2), ((3, 3), (1, 1)), (2, 3), border
    assert_same_bits(np.load("out.npy"), compute_border_reference(GREY, np.array(SOBEL), *parameters))
    assert result.stderr == "grey.png: 9×12 → 11×4 in out.npy; dropped 1 column of padding\n"


@pytest.mark.parametrize(("border", "copied"), [("zeros", False), ("edge", False), ("wrap", True)])
def test_report_mentions_dropped_pixels_copied_into_padding(run_conv, border, copied):
    result = run_conv(f"[[1,2,3,4]] -k [[1,1]] -s 4 -p 0x1 --dilation 2 --border {border}")
    assert "dropped 2 columns of image, 1 column of padding" in result.stderr
    assert ("the padding holds copies" in result.stderr) == copied


def test_results_are_rounded_only_with_round_option(run_conv):
    assert run_conv("[[2e-5,0.123456789]] -k [[1]]").stdout == "2e-05,0.123456789\n"
    assert run_conv("[[2e-5,0.123456789]] -k [[1]] --round none").stdout == "2e-05,0.123456789\n"
    assert run_conv("[[2e-5,0.123456789]] -k [[1]] --round 4").stdout == "0.0,0.1235\n"


def test_small_values_beside_large_ones_are_preserved(run_conv):
    stack = np.stack([GREY * 1.0, GREY * 1e-9])
    stack[1, 4, 4] = 1000
    np.save("star.npy", stack[1])
    tifffile.imwrite("stack.tif", stack)
    run_conv("star.npy stack.tif -k [[1]] -o out")
    assert_same_bits(np.load("out/star.npy"), stack[1])
    assert_same_bits(np.load("out/stack.npy"), stack)


def test_local_variance_from_two_blurs_is_positive(run_conv):
    image = 0.5 + GREY * 1e-5
    np.save("x.npy", image)
    np.save("squares.npy", image**2)
    run_conv("x.npy squares.npy -k box:3 -o out")
    expected = np.lib.stride_tricks.sliding_window_view(image, (3, 3)).var(axis=(2, 3))
    np.testing.assert_allclose(np.load("out/squares.npy") - np.load("out/x.npy") ** 2, expected, rtol=1e-6)


def test_missing_option_replaces_nan_in_npy(run_conv):
    np.save("hole.npy", np.float32([[5, np.nan]]))
    assert run_conv("hole.npy -k [[1]]").stdout == "5.0,nan\n"
    result = run_conv("hole.npy -k [[1]] --missing 0.1")
    assert result.stdout == "5.0,0.1\n"
    assert "replaced 1 missing values with 0.1" in result.stderr


def test_alpha_is_convolved_only_with_alpha_channel_option(run_conv):
    Image.fromarray(np.dstack([COLOUR, np.full_like(GREY, 255)])).save("opaque.png")
    expected = np.dstack([compute_reference(COLOUR[..., index], SOBEL) for index in range(3)])
    run_conv("opaque.png -k sobel-x -o out.npy")
    assert_same_bits(np.load("out.npy"), expected)
    run_conv("opaque.png -k sobel-x --alpha channel -o out.npy")
    assert_same_bits(np.load("out.npy"), np.dstack([expected, np.zeros((7, 10))]))


def test_transparent_colours_do_not_reach_any_output(run_conv):
    for name, hidden_value in [("first", 0), ("second", 200)]:
        Image.fromarray(np.uint8([[[100, 100, 100, 255], [hidden_value, 9, hidden_value, 0]]])).save(f"{name}.png")
        CliRunner().invoke(main, f"show {name}.png -k [[1]] -o {name}.svg".split())
    assert Path("first.svg").read_bytes() == Path("second.svg").read_bytes()
    assert run_conv("second.png -k [[1]] --grey --round 4").stdout == "100.0,0.0\n"
    run_conv("second.png -k [[1]] -o out.png")
    assert np.asarray(Image.open("out.png")).tolist() == [[[100, 100, 100], [0, 0, 0]]]


@pytest.mark.parametrize(
    ("photometric", "channel_count", "extra_count"), [("minisblack", 4, 3), ("minisblack", 3, 2), ("rgb", 4, 1)]
)
def test_tiff_output_keeps_bands_without_alpha(run_conv, photometric, channel_count, extra_count):
    bands = RGBA[..., :channel_count]
    options = {"photometric": photometric, "planarconfig": "separate", "extrasamples": ["unspecified"] * extra_count}
    tifffile.imwrite("bands.tif", bands.transpose(2, 0, 1), **options)
    run_conv("bands.tif -k [[1]] -o out.tif")
    with tifffile.TiffFile("out.tif") as tiff:
        assert (tiff.pages[0].photometric.name.lower(), tiff.pages[0].extrasamples) == (photometric, (0,) * extra_count)
        assert np.array_equal(tiff.asarray(), bands)


@pytest.mark.parametrize(
    ("axes", "shape", "options"),
    [
        ("ZCYX", (3, 2, 5, 6), {"imagej": True}),
        ("TZCYX", (2, 3, 4, 5, 6), {"imagej": True, "truncate": True, "byteorder": ">"}),
        ("CTYX", (3, 2, 5, 6), {"ome": True}),
        ("TZYXS", (4, 2, 5, 6, 3), {"ome": True, "photometric": "rgb"}),
        ("ZYXS", (2, 5, 6, 2), {"photometric": "minisblack", "planarconfig": "contig"}),
        ("QQYX", (3, 2, 5, 6), {}),
        ("ZYX", (2, 5, 3), {"photometric": "minisblack"}),
    ],
)
def test_stack_axes_are_preserved(run_conv, axes, shape, options):
    stack = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    tifffile.imwrite("stack.tif", stack, metadata={"axes": axes}, **options)
    expected = np.diff(stack.astype(float), axis=axes.index("Y"))
    for suffix in ("npy", "tif"):
        run_conv(f"stack.tif -k [[-1],[1]] -o out.{suffix}")
        assert_same_bits(READERS[suffix](f"out.{suffix}"), expected)
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.series[0].axes == axes
