import random

import pytest

from memtend.text.markdown import line_kinds, prose_of, regions, without_pasted_code


@pytest.mark.parametrize(
    "hidden",
    [
        "```sh\nmake\n```\n",
        "  ~~~\n  ```\n  ~~~\n",
        "````\n```\ninner\n```\n````\n",
        "```\n```python\n```\r\n",
        "<!-- an\naside -->\n",
    ],
)
def test_prose_leaves_out_the_header_code_and_comments(hidden):
    assert prose_of(f"---\nname: x\n---\nAbove\n{hidden}Below\n") == "Above\nBelow\n"


def test_a_fence_left_open_runs_to_the_end_and_a_code_span_opens_none():
    assert prose_of("```x``` stays\n```\ngone") == "```x``` stays\n"


def test_a_prompt_may_open_a_fence_in_the_middle_of_a_line():
    assert without_pasted_code("see: ```a\nb``` and fix it ~~~ c") == "see:  and fix it "


def test_reading_by_line_finds_the_same_code_as_reading_the_whole():
    rng = random.Random(1)
    choices = ["text", "", "```", "````", "```py", "~~~", "  ~~~~ ", "```a```", "say ```", "```\r"]
    for _ in range(1000):
        lines = rng.choices(choices, k=rng.randrange(10))
        text = "".join(f"{line}\n" for line in lines)
        kinds = list(line_kinds(lines))
        prose = (line for line, kind in zip(lines, kinds, strict=True) if kind == "prose")
        assert "".join(f"{line}\n" for line in prose) == prose_of(text)
        assert (kinds.count("fence") + 1) // 2 == len(list(regions(text)))
