import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.entities.mentions import NamedEntities
from memtend.text.names import names_in
from memtend.text.words import Query


@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("ask Mark", "people/mark.md"),
        ("ask mark about it", "people/mark.md"),
        ("Did Mark approve?", "people/mark.md"),
        ("Mark said no", "people/mark.md"),
        ("Mark’s review is in", "people/mark.md"),
        ("send it to mark ruiz", "people/mark.md"),
        ("Will Will like it?", "people/will.md"),
        ("is May happy with it", "people/may.md"),
        ("what did DAN OKAFOR say? Dan was unsure", "people/dan-okafor.md"),
        ("dan, I mean danno", "people/dan-okafor.md"),
        ("zoe's notes", "people/zoe.md"),
        ("cc @Zoë", "people/zoe.md"),
        ("请问张伟的意见", "people/zhang.md"),
        ("ダンに聞いて", "people/zhang.md"),
        ("how is the checkout project going", "projects/checkout.md"),
        ("where are we on Checkout?", "projects/checkout.md"),
        ("Zephyr-related work", "projects/zephyr/overview.md"),
        ("initrode is down", "vendor.md"),
    ],
)
def test_a_name_is_found(store, prompt, path):
    assert {
        p for paths in NamedEntities(store.catalog, Query(prompt)).paths.values() for p in paths
    } == {path}


@pytest.mark.parametrize(
    "prompt",
    [
        "Will this work?",
        "Mark it as done",
        "Good. Mark it as done, it will do",
        "- Mark the test as slow",
        'add a "Mark as read" button',
        "May I see it? It is due in May, or May 3",
        "checkout the main branch",
        "Checkout main",
        "a quote by Dan Brown",
        "see /home/dan/zephyr.py, zephyr_client and fix-zephyr-login",
        "why does `zephyr` fail",
        "```\nzephyr start\n```",
        "2026-01-02 10:11:12 zephyr is down\nERROR no user Zoe",
        "ダンスの動画",
        "ask Olga",
    ],
)
def test_an_ordinary_word_or_code_is_no_name(store, prompt):
    assert NamedEntities(store.catalog, Query(prompt)).paths == {}


def test_likely_names_are_spotted():
    text = "Ask Priya Nair about Docker. Rebuild it, Will said so for Acme on Monday via the API."
    assert names_in(text) == ["Priya Nair", "Will", "Acme"]


@given(st.lists(st.sampled_from([*"`'-.(@ \n张ダé", "Dan", "Mark", "with"]) | st.text(max_size=3)))
def test_any_text_can_be_read(store, pieces):
    text = "".join(pieces)
    assert all(names_in(text))
    assert all(NamedEntities(store.catalog, Query(text)).paths.values())
