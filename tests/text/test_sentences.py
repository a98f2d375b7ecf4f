import pytest

from memtend.text.sentences import sentences_of

NOTE = """\
# Releases

1. **Tag first.** Use v1.2, e.g. on
   the main branch!
- **How to apply:** ask Ana
---
先测试。再发布
"""


@pytest.mark.parametrize("text", [NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")])
def test_markdown_comes_apart_into_plain_sentences(text):
    assert sentences_of(text) == [
        *("# Releases", "Tag first.", "Use v1.2, e.g. on the main branch!", "ask Ana"),
        *("先测试。", "再发布"),
    ]
