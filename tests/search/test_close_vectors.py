import numpy as np
import pytest

from memtend import Store
from tests.support import write_files


def test_close_vectors_meet_in_a_store_too_large_for_one_group(tmp_path):
    pytest.importorskip("onnxruntime")
    from memtend.search.semantic.status import WIDTH
    from memtend.search.semantic.vectors import close_pairs

    vectors = np.random.default_rng(0).normal(size=(600, WIDTH))
    vectors[590] = vectors[7] + 0.1 * vectors[590]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    write_files(tmp_path, {f"{number:03}.md": "Text.\n" for number in range(len(vectors))})
    with Store.open(tmp_path) as store:
        store.catch_up()
        with store.catalog.database() as database, database.transaction():
            ids = database.rows("SELECT id FROM files ORDER BY path")
            for (id,), vector in zip(ids, vectors.astype(np.float16), strict=True):
                database.run("INSERT INTO vectors VALUES (?, ?)", id, vector.tobytes())
        assert set(close_pairs(store.catalog, 0.8)) == {("007.md", "590.md"), ("590.md", "007.md")}
