"""A text matrix gives the values of the clean file, or an error with its location and cause."""

import random

import numpy as np
import pytest

from ringjump_lit.files.csv_dialect import Dialect
from ringjump_lit.files.csv_values import parse_matrix
from ringjump_lit.files.read import read_raster

CLEAN = [[1.5, -2, 3], [4, 0.25, 600]]


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, **dialect):
        (tmp_path / "m.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_raster(str(tmp_path / "m.csv"), Dialect(**dialect))

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,3\n4,0.25,600",
        "\ufeff1.5, -2, 3\r\n\r\n4, .25, 6e2\r\n\r\n",
        "1.5,-2,3\r4,0.25,600\r",
        "1,5;-2;3\n4;0,25;600\n",
        "1.5;-2;3\n4;0.25;600\n",
        "1.5\t-2\t3\n4\t0.25\t600\n",
        "1,5\t-2\t3\n4\t0,25\t600\n",
        "  1.5   −2     +3\n  4\xa0 0.25  600  \n",
        "1.5,\t-2,\t3\n4,\t0.25,\t600\n",
        '"1.5","-2","3"\n"4","0.25","600"\n',
        '"1,5",-2,3\n4,"0,25",600\n',
        "[[1.5, -2, 3], [4, 0.25, 600]]",
    ],
)
def test_equivalent_files_give_equal_values(read_text, text):
    raster = read_text(text)
    assert (raster.values.tolist(), list(raster.notes)) == (CLEAN, [])


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("a,b,c\n1.5,-2,3\n4,0.25,600", [1]),
        ("Run 7; left, then right\n\nx1,x2,x3\n1.5,-2,3\n4,0.25,600", [1, 3]),
        ("Title,,\n,,\n1.5,-2,3\n4,0.25,600\n,,\n", [1, 2, 5]),
        ("Größe, gemessen\n1,5;-2;3\n4;0,25;600".encode("cp1252"), [1]),
        ("# my kernel\n1.5 -2 3\n4 0.25 600", [1]),
    ],
)
def test_title_lines_are_skipped_and_reported(read_text, text, skipped):
    raster = read_text(text)
    assert raster.values.tolist() == CLEAN
    assert [int(note.split()[2].rstrip(",")) for note in raster.notes] == skipped


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,,3\n4,5,6", "line 1, column 2: the field is empty"),
        ("1\t\t3\n4\t5\t6", "line 1, column 2: the field is empty"),
        ("\t2\n4\t5", "line 1, column 1: this row may be column names"),
        ("1,2\n,\n3,4", "line 2, column 1: the field is empty"),
        ("1,2,3\n\n4,5", "line 3, column 3: this row has 2 fields, but line 1 has 3"),
        ("1,2\n3,4\n5", "line 3, column 2: this row has 1"),
        ("1,2O,3\n4,5,6", "line 1, column 2: '2O' is not a number"),
        ("#N/A,#DIV/0!\n4,5", "line 1, column 1: '#N/A'"),
        ("#NAME?\n4", "line 1, column 1: '#NAME?'"),
        ("5%,6%\n4,5", "line 1, column 1: '5%'"),
        ("1,2\n3,1_0", "line 2, column 2: '1_0'"),
        ("1,2\nTotal,3", "line 2, column 1: 'Total'"),
        ("1,9007199254740993", r"line 1, column 2: .* beyond ±2\*\*53"),
        ("1,1e999", "line 1, column 2: .* too large"),
        ("1,5;2.5\n3;4", "line 1, column 2: '2.5' is not a number if ','"),
        ("a,b", "line 1, column 1: 'a' is not a number"),
        ("1/4,1/4\n0,0", "line 1, column 1: '1/4'"),
        ("–1,–2\n3,4", "line 1, column 1: '–1'"),
        ("1O\n2", "line 1, column 1: '1O'"),
        ("1,2,\n3,4,5", "line 1, column 3: the field is empty"),
        ("a,b,c\n1,2,\n3,4,", "line 2, column 3: the field is empty"),
        ("v\n５．５\n7", "line 2, column 1: '５．５'"),
        ("1,ınf", "line 1, column 2: 'ınf' is not a number"),
        ("[[1e999]]", "too large"),
        ("\n\n", "is empty"),
        ("1,2".encode("utf-16"), "UTF-16"),
    ],
)
def test_errors_give_line_and_column(read_text, text, message):
    with pytest.raises(ValueError, match=message.replace("?'", r"\?'")):
        read_text(text)


@pytest.mark.parametrize(
    ("text", "option", "resolution", "expected"),
    [
        ("0,1\n5,6", "--header or --no-header", {"header": True}, [[5, 6]]),
        ("0,1\n5,6", "--header or --no-header", {"header": False}, [[0, 1], [5, 6]]),
        (",0,1\n0,5,6", "--header", {"header": True, "row_labels": True}, [[5, 6]]),
        (",a,b\n0,5,6\n1,7,8", "--row-labels", {"row_labels": True}, [[5, 6], [7, 8]]),
        ('"V1" "V2"\n"1" 5 6\n"2" 7 8', "--row-labels", {"row_labels": True}, [[5, 6], [7, 8]]),
        ("1,234\t5", "--decimal", {"decimal": "."}, [[1234, 5]]),
        ("1,234\t5", "--decimal", {"decimal": ","}, [[1.234, 5]]),
        ("1.234;5", "--decimal", {"decimal": ","}, [[1234, 5]]),
        ("1.234,5;6", "--decimal", {"decimal": ","}, [[1234.5, 6]]),
        ("0,5;1,5", "--decimal", {"decimal": ","}, [[0.5, 1.5]]),
        ('"1","2"\n5,6', "--header", {"header": True}, [[5, 6]]),
        ('"1" 5\n"2" 7', "--row-labels", {"row_labels": True, "header": False}, [[5], [7]]),
        ("n,a\n0,5\n1,7", "--row-labels", {"row_labels": True}, [[5], [7]]),
        ("n,a\n0,5\n1,7", "--no-row-labels", {"row_labels": False}, [[0, 5], [1, 7]]),
        ("a,b\n17,5,6\n40,7,8", "--row-labels", {"row_labels": True}, [[5, 6], [7, 8]]),
        ("ID,a\n17,5\n40,7", "--row-labels", {"row_labels": True}, [[5], [7]]),
        ("nm,a\n400,5\n410,7\n420,1\n430,1", "--row-labels", {"row_labels": True}, [[5], [7], [1], [1]]),
        ("0,5\n1,7\n2,4", "--row-labels", {"row_labels": False}, [[0, 5], [1, 7], [2, 4]]),
        ("y,8,9\n3,5,6", "--row-labels", {"row_labels": True, "header": True}, [[5, 6]]),
        ("1,\n3,4", "--missing", {"missing": 0}, [[1, 0], [3, 4]]),
        ('"V1","V2"\n7,NA\n3,#N/A', "--missing", {"missing": -1}, [[7, -1], [3, -1]]),
        ("[[1, null]]", "--missing", {"missing": 2.5}, [[1, 2.5]]),
        ("# rows: 1\n5 6\n# end", "--comments", {"comments": True}, [[5, 6]]),
        (
            "1,0.11,0.12\n2,0.21,0.22\n3,0.5,0.2",
            "--row-labels",
            {"row_labels": True, "header": False},
            [[0.11, 0.12], [0.21, 0.22], [0.5, 0.2]],
        ),
        ("5,0.5\n6,0.25", "--no-row-labels", {"row_labels": False}, [[5, 0.5], [6, 0.25]]),
        ("a,b\n10,0.5\n20,0\n30,0.25", "--row-labels", {"row_labels": True}, [[0.5], [0], [0.25]]),
        ("400,410,420\n0.1,0.2,0.4", "--header", {"header": True}, [[0.1, 0.2, 0.4]]),
        ("4.2e2 4.1e2 4e2\n0.1 0.2 0.4", "--header", {"header": True}, [[0.1, 0.2, 0.4]]),
        ("400;410;420\n0,1;0,2;0,4", "--no-header", {"header": False}, [[400, 410, 420], [0.1, 0.2, 0.4]]),
        ("0,400,410,420\n7,0.1,0.2,0.4", "--header", {"header": True, "row_labels": True}, [[0.1, 0.2, 0.4]]),
        ("17\t2.500", "--decimal", {"decimal": ","}, [[17, 2500]]),
        ("v\n\n5\n7", "--missing", {"missing": 0}, [[0], [5], [7]]),
        ('v\n""\n5\n7', "--missing", {"missing": 0}, [[0], [5], [7]]),
        ("Title\n\n5\n7", "--missing", {"header": False}, [[5], [7]]),
        ("1,5 2,5", "--sep", {"sep": "space"}, [[1.5, 2.5]]),
    ],
)
def test_ambiguity_error_names_the_option_that_resolves_it(read_text, text, option, resolution, expected):
    with pytest.raises(ValueError, match=option):
        read_text(text)
    assert read_text(text, **resolution).values.tolist() == expected


def test_single_row_single_column_and_non_finite_values(read_text):
    assert read_text("0,1,2").values.shape == (1, 3)
    assert read_text("value\n1\n2").values.shape == (2, 1)
    assert read_text("1|2\n3|4", sep="|").values.tolist() == [[1, 2], [3, 4]]
    assert read_text("1,5\n2,5", decimal=",").values.tolist() == [[1.5], [2.5]]
    assert read_text("1,2,\n3,4,").values.tolist() == [[1, 2], [3, 4]]
    assert read_text("# a b\n1 2\n3 4", header=True).values.tolist() == [[1, 2], [3, 4]]
    assert repr(read_text("nan,-inf").values.tolist()) == "[[nan, -inf]]"


def test_header_and_row_labels_are_resolved_separately(read_text):
    grid = "y,100,110\n17,5,6\n40,7,8"
    with pytest.raises(ValueError, match="--header or"):
        read_text(grid, row_labels=True)
    with pytest.raises(ValueError, match="--row-labels or"):
        read_text(grid, header=True)


@pytest.mark.parametrize("title", ["", "Sample A\n", "Sample A,\n", "Sample A\n,\n"])
def test_header_option_applies_below_a_title(read_text, title):
    assert read_text(f"{title}400,410\n5,6\n9,8", header=True).values.tolist() == [[5, 6], [9, 8]]


def test_named_columns_of_integers_are_unambiguous(read_text):
    assert read_text("a,b,c\n1,2,3\n4,5,6\n7,8,9\n10,11,12").values.shape == (4, 3)
    assert read_text("a,b,\n5,6,\n9,8,", header=True).values.tolist() == [[5, 6], [9, 8]]


def test_kernel_accepts_fractions(read_text):
    assert read_text("1/16,-2/16\n1/4,1", is_kernel=True).values.tolist() == [[0.0625, -0.125], [0.25, 1]]


def test_blank_line_in_single_column_is_an_empty_field(read_text):
    with pytest.raises(ValueError, match=r"line 3, column 1.*--missing"):
        read_text("v\n5\n\n7\n1\n")
    assert read_text("v\n5\n\n7\n1\n\n", missing=0).values.ravel().tolist() == [5, 0, 7, 1]
    assert read_text("5\n\n7\n\n1\n").values.ravel().tolist() == [5, 7, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("1,1,1\n0.5,0.5,0.5", [[1, 1, 1], [0.5, 0.5, 0.5]]),
        ("1,2,4\n0.5,0.25,0.75", [[1, 2, 4], [0.5, 0.25, 0.75]]),
        ("1,2,3\n1.5,2.5,3.5\n2,3,4", [[1, 2, 3], [1.5, 2.5, 3.5], [2, 3, 4]]),
        ("1.234\t5.678", [[1.234, 5.678]]),
        ("Na,K\n5,7\n3,1", [[5, 7], [3, 1]]),
    ],
)
def test_data_that_resembles_labels_is_read_as_data(read_text, text, expected):
    assert read_text(text).values.tolist() == expected


@pytest.mark.parametrize("marker", ["n/a", "N/a", "na", "NA", "n.a.", "#N/A", "<NA>", "Null", "none", "nan", ""])
def test_missing_option_replaces_each_marker(read_text, marker):
    assert read_text(f"1;{marker}\n2,5;3", missing=0).values.tolist() == [[1, 0], [2.5, 3]]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("SIMPLE  =                    T".ljust(80) + "BITPIX  =                    8", "FITS"),
        ("ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n", "ESRI grid"),
        ("NCOLS   2\r\nNROWS   1\r\n1 2\r\n", "ESRI grid"),
        ("P2\n# comment\n2 2\n255\n1 2\n3 4\n", "PGM"),
        (b"P5 2 1 255\n\x00\x80", "PGM"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 1 5\n", "Matrix Market"),
    ],
)
def test_unsupported_format_is_named(read_text, text, name):
    with pytest.raises(ValueError, match=f"unsupported format: .*{name}"):
        read_text(text)


def test_column_names_that_resemble_a_signature_are_a_header(read_text):
    for text in ("P1,P2\n5,7", "P1 P2\n5 7", "ncols,nrows\n5,7"):
        assert read_text(text).values.tolist() == [[5, 7]]


def test_random_text_gives_a_matrix_or_an_error_with_a_location():
    generator, outcomes = random.Random(0), set()
    tokens = [*'0123456789,,;\t \n\n\r".-−e#/１', "NA", "nan", "inf", "id", "1,234", "0.5", "1e308", "9" * 20]
    options = {"sep": [",", "space"], "decimal": ".,", "header": [True, False], "row_labels": [True, False]}
    options |= {"comments": [True], "missing": [0], "is_kernel": [True]}
    for _ in range(1500):
        text = "".join(generator.choices(tokens, k=generator.randrange(1, 16)))
        dialect = {name: generator.choice(values) for name, values in options.items() if generator.random() < 0.3}
        try:
            values = parse_matrix(text, Dialect(**dialect)).values
        except ValueError as error:
            assert str(error).startswith(("line ", "is empty")), (text, dialect)
            outcomes.add("error")
        else:
            assert (values.ndim, values.dtype) == (2, np.float64) and values.size, (text, dialect)
            outcomes.add("matrix")
    assert outcomes == {"error", "matrix"}
