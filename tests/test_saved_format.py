"""Models saved by released versions must open, whole, for ever. Never rewrite tests/saved."""

import json

import pytest

import sparkcat
from helpers import ROOT, column, sample

SAVED = sorted(path for path in (ROOT / "tests/saved").glob("*/*") if path.is_dir())


@pytest.mark.parametrize("folder", SAVED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_loads_and_scores_the_same(spark, folder, tmp_path):
    class_name = json.loads((folder / "metadata/part-00000").read_text())["class"]
    stage_class = getattr(sparkcat, class_name.removeprefix("sparkcat."))
    stage_class.load(str(folder)).save(str(tmp_path / "again"))
    expected = json.loads((folder.parent / "expected.json").read_text())[folder.name]
    for path in folder, tmp_path / "again":
        scored = column(stage_class.load(str(path)).transform(sample(spark).limit(14)), folder.name)
        assert [
            value if isinstance(value, float) else list(value.toArray()) for value in scored
        ] == expected
