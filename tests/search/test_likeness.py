import random

from memtend.search.likeness import overlap, similar_pairs, terms_of


def test_forms_of_a_word_are_one_term():
    assert overlap(terms_of("Deploying the Cafés"), terms_of("deploy a cafe")) == 1


def test_planted_twins_are_found_among_thousands():
    chance = random.Random(0)
    words = [f"word{number}" for number in range(20_000)]
    texts = [chance.sample(words, 10) for _ in range(5_000)]
    twins = {(first, len(texts) + first) for first in range(100)}
    texts += [[*text[:8], "other"] for text in texts[:100]]
    assert set(similar_pairs(texts, 0.8)) == twins


def test_a_crowd_is_linked_without_all_its_pairs():
    count = 5_000
    pairs = set(similar_pairs([("same", "words")] * count, 1))
    assert {(place, place + 1) for place in range(count - 1)} <= pairs
    assert len(pairs) < 10 * count
