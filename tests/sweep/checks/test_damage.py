import pytest
import yaml

from memtend.sweep.checks import headers, lost_text
from tests.support import SAMPLE_INDEX, contents, entry_text
from tests.sweep.neglect import apply, change, findings, line, listed, read, verdicts

RULES = [f"- Rule number {number} says what to do in its case.\n" for number in range(80)]
NEW_RULE = "- A new rule.\n"


def fixed(check, store, rule):
    [finding] = findings(check, store)
    assert finding.rule == rule
    apply(store, finding.fix.plan)
    assert findings(check, store) == []
    return read(store, finding.path)


def strict_header(text):
    return yaml.safe_load(text.split("---")[1])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_stub_above_the_real_header_is_merged(store, newline):
    text = "---\npermalink: notes/a\n---\n\n" + entry_text("a", "Zebra crossings")
    change(store, {"a.md": text.replace("\n", newline)})
    assert store.search("zebra")[0].path == "a.md"
    merged = text.replace("---\n\n---\n", "").replace("\n", newline)
    assert fixed(headers, store, "stacked-header") == merged


def test_merging_drops_no_key_and_no_value(store):
    upper = "---\nname: old\ndescription: Same\nmetadata:\n    type: user\n    tags: [x]\n---\n"
    change(store, {"a.md": "---\nid: 1\n---\n" + upper + entry_text("a", "Same")})
    assert strict_header(fixed(headers, store, "stacked-header")) == {
        "id": 1,
        "earlier_name": "old",
        "name": "a",
        "description": "Same",
        "metadata": {"earlier_type": "user", "tags": ["x"], "type": "project"},
    }


@pytest.mark.parametrize("text", ['---\nname: "open\n---\nZebra\n', "---\nname: a\n\nZebra\n"])
def test_a_broken_header_is_flagged_and_never_rewritten(store, text):
    change(store, {"user_role.md": text})
    [finding] = findings(headers, store)
    assert (finding.rule, finding.severity, finding.fix) == ("broken-header", "error", None)
    assert store.search("zebra")[0].path == "user_role.md"


@pytest.mark.parametrize("data", [b"caf\xe9\n", "text".encode("utf-16")])
def test_an_unreadable_file_is_an_error(store, data):
    change(store, {"a.md": data})
    assert verdicts(headers, store) == [("unreadable-file", "error", "a.md")]


def test_loose_but_readable_headers_are_fine(store):
    texts = ["Deploy rule: tag first", '"PR #12 is quoted"', "Use C# here", '"ship it" means go']
    change(store, {f"{n}.md": entry_text("a", text) for n, text in enumerate(texts)})
    change(store, {"bare.md": "---\nSome prose.\n---\nMore.\n"})
    assert findings(headers, store) == []


def test_an_unquoted_hash_is_quoted(store):
    change(store, {"a.md": entry_text("a", "PR #12 split the cache")})
    text = fixed(headers, store, "unquoted-hash")
    assert strict_header(text)["description"] == "PR #12 split the cache"


@pytest.mark.parametrize(
    "damaged", [entry_text("a", "Retry fix from PR", body=""), entry_text('""', '""', body=""), ""]
)
def test_lost_header_text_returns_from_history_beside_the_new_body(store, damaged):
    description = "Retry fix from PR #41 for uploads"
    change(store, {"a.md": f"---\nname: a\ndescription: {description}\ntype: project\n---\nOld.\n"})
    change(store, {"a.md": damaged + "New.\n"})
    text = fixed(headers, store, "lost-header-text")
    assert strict_header(text)["description"] == description
    assert strict_header(text)["name"] == "a"
    assert text.endswith("New.\n")


def test_a_reworded_description_is_no_loss(store):
    change(store, {"user_role.md": entry_text("role", "Backend engineer", "user")})
    assert findings(headers, store) == []


@pytest.mark.parametrize("path", ["rules.md", "MEMORY.md"])
@pytest.mark.parametrize(
    "placeholder",
    [
        "[Rest of the file remains the same]",
        "[... the rest is as before ...]",
        "<!-- existing content unchanged -->",
        "... (previous entries here)",
        "Rest of file unchanged.",
    ],
)
def test_the_lines_behind_a_placeholder_return_and_the_new_rule_stays(store, path, placeholder):
    change(store, {path: "".join(RULES)})
    change(store, {path: "".join(RULES[:5]) + NEW_RULE + placeholder + "\n"})
    [finding] = findings(lost_text, store)
    assert finding.severity == "error"
    assert RULES[5].strip() in finding.evidence
    assert fixed(lost_text, store, "placeholder") == "".join([*RULES[:5], NEW_RULE, *RULES[5:]])


def test_a_placeholder_with_no_history_is_a_warning_and_look_alikes_are_nothing(store):
    harmless = "```\n[rest unchanged]\n```\n(The rest of us are away)\n[Other notes]\n"
    change(store, {"a.md": "One.\n[rest as before]\n", "b.md": harmless})
    assert verdicts(lost_text, store) == [("placeholder", "warning", "a.md")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_truncated_file_is_recovered_with_what_came_later(store, newline):
    def text(lines):
        return entry_text("a", "Rules", body="".join(lines)).replace("\n", newline)

    for version in (RULES, RULES[:5], [*RULES[:5], NEW_RULE]):
        change(store, {"a.md": text(version)})
    assert fixed(lost_text, store, "shrunk") == text([*RULES, NEW_RULE])


def test_an_overwritten_index_gets_back_the_lines_that_still_lead_somewhere(store):
    change(store, listed(40))
    change(store, {"MEMORY.md": line(1, "newer"), "n2.md": None})
    expected = [line(1, "newer"), *map(line, range(3, 41))]
    assert sorted(fixed(lost_text, store, "shrunk").splitlines(True)) == sorted(expected)


def test_saying_it_in_fewer_words_is_no_loss(store):
    parts = ("invoices", "refunds", "receipts", "coupons", "orders", "parcels", "returns")
    wordy = "It is really important to remember that all {} have to be checked by hand first.\n"
    change(store, {"rules.md": "".join(map(wordy.format, parts))})
    change(store, {"rules.md": f"Check {', '.join(parts)} by hand.\n"})
    assert findings(lost_text, store) == []


def test_text_that_moved_or_that_you_cut_is_not_lost(store):
    change(store, {"MEMORY.md": SAMPLE_INDEX + "".join(RULES), "a.md": "Long line.\n" + "x" * 900})
    change(store, {"MEMORY.md": SAMPLE_INDEX, "rules.md": "".join(RULES)})
    store.save("a.md", "Long line.\n")
    assert findings(lost_text, store) == []


def test_a_mass_deletion_is_reported_and_restored_byte_for_byte(store):
    change(store, listed(40, "feedback"))
    before = contents(store.root)
    gone = dict.fromkeys(f"n{number}.md" for number in range(18, 41))
    change(store, gone | {"MEMORY.md": "".join(map(line, range(1, 18)))})
    assert set(findings(lost_text, store)[0].evidence) == set(gone)
    fixed(lost_text, store, "mass-deletion")
    assert contents(store.root) == before
