import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.synthesis.material import Mention
from memtend.synthesis.repeats import force_of
from memtend.text.errors import same_error, telling_line
from memtend.text.shell import steps_of


@pytest.mark.parametrize(
    ("sentence", "force"),
    [
        ("never push to main", "correction"),
        ("why are you using sed again?", "correction"),
        ("can you sort the imports", "request"),
        ("no, commit this", ""),
        ("where is the cache kept?", ""),
        ("don't deploy for now", ""),
        ("I don't understand the parser", ""),
    ],
)
def test_only_what_corrects_or_instructs_counts(sentence, force):
    assert force_of(Mention(sentence, 0, "session", "", "")) == force


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cd a && CI=1 npx tsc -p x 2>&1 | grep -c error; npm run lint", ["tsc", "npm lint"]),
        (".venv/bin/python -m ruff check src", ["ruff check"]),
        ("python3.12 manage.py migrate shop", ["manage.py migrate"]),
        ("git -C web tag v1.2 && git push --tags", ["git tag", "git push"]),
        ('git commit -m "a && make b"', []),
        ("cat > x <<'EOF'\nmake all\nEOF\nmake check", ["make check"]),
        ("kubectl get pods; docker compose logs web; python -c 'print(1)'", []),
    ],
)
def test_commands_are_reduced_to_their_steps(line, names):
    assert [step.name for step in steps_of(line)] == names


def test_an_error_is_reduced_to_its_telling_line():
    error = 'Exit code 1\nTraceback (most recent call last):\n  File "a.py", line 3\n    go()\n'
    assert telling_line(f"{error}KeyError: 'region'") == "KeyError: 'region'"
    assert telling_line(error) == ""
    assert same_error("cannot lock /tmp/a/1.db: busy", "cannot lock /var/b/22.db: busy")
    assert not same_error("KeyError: 'region'", "KeyError: 'country'")


@given(st.text("ab &|;'\"\\$()<>\n-=/:é語"))
def test_any_text_can_be_read(text):
    assert all(step.name and step.words for step in steps_of(text))
    assert "\n" not in telling_line(text)
