import random

import pandas as pd
import pytest

from jaxemo import InputError
from jaxemo.io import tables
from jaxemo.io.tables import read_table, write_csv


def read(tmp_path, content, name="t.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path)


def test_cells_stay_as_typed_and_know_their_lines(tmp_path):
    table = read(tmp_path, 'Title\n\nid,text\n007,"two\nlines, ""quoted"""\n\nNA,1e5\n')
    assert table.to_dict("index") == {
        4: {"id": "007", "text": 'two\nlines, "quoted"'},
        7: {"id": "NA", "text": "1e5"},
    }


def test_long_identifiers_keep_every_digit(tmp_path):
    identifier = 2**60 + 1
    frame = pd.DataFrame({"id": pd.array([identifier, None]), "tags": [["a", "b"], ["c"]]})
    frame.to_parquet(tmp_path / "t.parquet")
    lines = f'{{"id": {identifier}, "tags": ["a", "b"]}}\n{{"tags": ["c"]}}\n'
    for table in (read_table(tmp_path / "t.parquet"), read(tmp_path, lines, "t.jsonl")):
        assert table.to_numpy().tolist() == [[str(identifier), "a, b"], ["", "c"]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("\n\n", "t.csv", "is empty"),
        ("a,b,c\n1,2,3\n1,2\n1,2,3\n", "t.csv", "line 3: 2 cells under a header of 3"),
        ("a,b\n1,2\n1,2,3\n1,2\n", "t.csv", "line 3: 3 cells"),
        ('a,b\n1,"2\n3,4\n', "t.csv", "line 2: a quotation mark is never closed"),
        ("a,a\n1,2\n", "t.csv", "two columns headed 'a'"),
        ("a,b\né,2\n".encode("cp1252"), "t.csv", "line 2.*not UTF-8"),
        ('{"a": 1}\n[1]\n', "t.jsonl", "line 2: expected one JSON object"),
        ("a,b\n", "t.xlsx", "cannot be read as a table"),
        ("a,b\n", "t.xls", "save it as CSV"),
    ],
)
def test_bad_tables_name_the_cause(content, name, message, tmp_path):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_the_size_limit_counts_a_workbook_unpacked(tmp_path, monkeypatch):
    pd.DataFrame({"a": ["x" * 100] * 500, "b": 1}).to_excel(tmp_path / "t.xlsx")
    monkeypatch.setattr(tables, "MAX_BYTES", (tmp_path / "t.xlsx").stat().st_size)
    with pytest.raises(InputError, match="a table may hold"):
        read_table(tmp_path / "t.xlsx")


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    draw = random.Random(0)
    texts = ["".join(draw.choices("=+-@'\",;\t\r\n |aé", k=5)) + "z" for _ in range(400)]
    frame = pd.DataFrame({"file": [text.strip() for text in texts], "=joy": -1.5, "fear": 2})
    write_csv(frame, tmp_path / "p.csv")
    assert read_table(tmp_path / "p.csv").to_dict("list") == frame.map(str).to_dict("list")
    plain = pd.read_csv(tmp_path / "p.csv")
    assert not any(cell[0] in "=+-@" for cell in [*plain["file"], *plain.columns])
