import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from wavesift import InputError, read_spectra

AXIS = np.arange(1000.0, 1100, 2)


def save(path, level, axis=AXIS, header="nm,Abs"):
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, np.c_[axis, level + axis / 1000], delimiter=",", header=header, comments="")


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 10):
        save(tmp_path / "scans" / f"s{number}.csv", number)
    return tmp_path / "scans"


def joined(folder, text, **options):
    (folder / "lab.csv").write_text(text)
    return read_spectra(folder, references=folder / "lab.csv", **options)


def test_a_folder_is_read_in_natural_order_and_says_what_it_skipped(folder):
    (folder / "photo.png").write_bytes(b"\x89PNG")
    (folder / "lab.csv").write_text("sample;fat\ns1;2,5\n")
    (folder / "._s1.csv").write_bytes(b"\0\5")
    spectra = read_spectra([folder, folder / "s1.csv"])
    assert spectra.names == ["s1", "s2", "s10"]
    assert (spectra.unit, spectra.quantity) == ("nm", "absorbance")
    assert "photo.png, lab.csv" in spectra.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "sample;fat\ns10;3,5\ns1;1,5\ns2;2,5\n",
        "No.;File;fat\n1;S10.CSV;3,5\n2;C:\\data\\s1.csv;1,5\n3;s2.csv;2,5\n",
        "fat,vial\n3.5,s10\n1.5,s1\n2.5,s2\n2.5,s2\n",
    ],
)
def test_references_are_joined_by_id_or_file_name(text, folder):
    assert joined(folder, text).column("fat").tolist() == [1.5, 2.5, 3.5]


def test_the_sheet_can_make_files_replicates(folder):
    spectra = joined(folder, "sample,file,fat\nA,s1,1\nA,s2,1\nB,s10,2\n")
    assert spectra.names == ["A", "A", "B"]


def test_unmatched_ids_are_listed_and_never_guessed(folder):
    spectra = joined(folder, "sample,fat\ns01,1\ns2,2\n")
    assert_array_equal(spectra.column("fat"), [np.nan, 2, np.nan])
    assert spectra.notes[-2].endswith(": s1, s10.")
    assert spectra.notes[-1].endswith(": s01.")
    with pytest.raises(InputError, match="no row names any"):
        joined(folder, "sample,fat\n1,1\n2,2\n")
    with pytest.raises(InputError, match=r"'s2' \(lines 2, 4\)"):
        joined(folder, "sample,fat\ns2,1\ns1,2\ns2,3\n")


def test_a_column_of_values_is_not_matched_with_numeric_ids(tmp_path):
    (tmp_path / "x.csv").write_text("sample,1100,1102\n1,.1,.2\n2,.3,.4\n3,.5,.6\n")
    (tmp_path / "y.csv").write_text("grade,tube\n1,2\n2,1\n2,3\n")
    with pytest.raises(InputError, match="--id-column"):
        read_spectra(tmp_path / "x.csv", references=tmp_path / "y.csv")
    spectra = read_spectra(tmp_path / "x.csv", references=tmp_path / "y.csv", id_column="tube")
    assert spectra.column("grade").tolist() == [2, 1, 2]


def test_tables_are_stacked_by_column_name(tmp_path):
    (tmp_path / "a.csv").write_text("sample,fat,1100,1102\na,1,.1,.2\n")
    (tmp_path / "b.csv").write_text("ID,1102,1100,FAT\nb,.4,.3,2\nc,.6,.5,\n")
    spectra = read_spectra([tmp_path / "a.csv", tmp_path / "b.csv"])
    assert_allclose(spectra.values, [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]])
    assert_array_equal(spectra.column("fat"), [1, 2, np.nan])
    assert spectra.place(2).endswith("b.csv, line 3")


def test_an_id_in_several_files_is_listed(folder):
    save(folder / "s2.txt", 2)
    assert read_spectra(folder).notes[-1].endswith("several files, each as one sample: s2.")


def test_a_shifted_grid_is_interpolated_and_never_extrapolated(folder):
    save(folder / "s3.csv", 3, (AXIS + 0.7)[::-1])
    spectra = read_spectra(folder)
    assert_array_equal(spectra.axis, AXIS[1:])
    assert_allclose(spectra.values[2], 3 + AXIS[1:] / 1000)
    assert "Interpolated: " in spectra.notes[-1]


@pytest.mark.parametrize(
    ("axis", "header", "message"),
    [
        (AXIS[:30], "nm,Abs", "same range"),
        (np.delete(AXIS, range(20, 30)), "nm,Abs", "same gaps"),
        (AXIS, "cm-1,Abs", "differ in unit"),
        (AXIS, "nm,%T", "differ in quantity"),
    ],
)
def test_unlike_files_are_refused(axis, header, message, folder):
    save(folder / "s3.csv", 3, axis, header)
    with pytest.raises(InputError, match=message):
        read_spectra(folder)


def test_a_damaged_file_in_a_folder_is_not_passed_over(folder):
    (folder / "s2.csv").write_text((folder / "s2.csv").read_text().replace(",3.0", ",x", 1))
    with pytest.raises(InputError, match=r"s2\.csv, line 2"):
        read_spectra(folder)
