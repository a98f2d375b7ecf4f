import pytest

from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.titles import LONGEST_TITLE, class_of, title_of


def session(*prompts, files=(), **keys):
    turns = [*(Turn("person", text) for text in prompts), Turn("tool", "", files=files)]
    return Conversation("s1", "claude", "/shop", turns, **keys)


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["Hi! Can you please add a cart to the shop. It needs tax."], "Add a cart to the shop"),
        (["ok get back to main", "yes", "why is checkout so slow?"], "Why is checkout so slow?"),
        (["```\na b c d\n```\nfix the total in /home/me/shop/cart.py"], "Fix the total in cart.py"),
        (["Implement the following plan:\r\n\r\n# Gift cards\r\nAdd a table."], "Gift cards"),
        (["Implement the following plan: # Plan: split the cart"], "Split the cart"),
        (["Implement the following plan:\n## Context\nThe cart is slow."], "The cart is slow"),
        (["yes, go ahead and do that", "rename the cart module"], "Rename the cart module"),
        (["deploy"], "Deploy"),
        ([], "Untitled session"),
    ],
)
def test_the_title_is_the_first_telling_sentence(prompts, title):
    assert title_of(session(*prompts)) == title


def test_the_clients_title_wins():
    assert title_of(session("add a cart to the shop", title="Cart")) == "Cart"


def test_a_long_title_is_cut_between_words():
    title = title_of(session("checkout " * 30))

    assert title.endswith(" checkout…")
    assert len(title) <= LONGEST_TITLE


def test_a_title_holds_no_part_of_a_secret():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

    assert "a1B2c3D4" not in title_of(session(f"log in with {token}"))


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        (session("add a cart", "fix that typo", files=("cart.py",)), "feature"),
        (session("checkout doesn't work", files=("cart.py",)), "debugging"),
        (session("rename the cart module", files=("cart.py",)), "refactoring"),
        (session("add a guide", files=("README.md",)), "docs"),
        (session("review this branch"), "review"),
        (session("how would we add tax?"), "research"),
        (session("add a cart", headless=True), "automated"),
        (session(agent="reviewer"), "automated"),
    ],
)
def test_the_class_follows_what_was_asked_and_written(conversation, expected):
    assert class_of(conversation) == expected
