import pytest

from memtend.sweep.coverage import is_covered

COVER = """# Rules
1. **Deploys:** Tag the release before
   you deploy. Never push to main.
- Prefer rebase over merge
- Use pnpm for the docs site
- Keep coverage > 80
"""


@pytest.mark.parametrize(
    ("description", "body", "covered"),
    [
        ("Tag releases", "Tag each release before you deploy.\r\n\r\n- never push to `main`", True),
        ("Never push to main", "", True),
        ("", "Never push to main. Sign tags.", False),
        ("", "Push to main.", False),
        ("", "Prefer merge over rebase", False),
        ("", "Use pnpm", False),
        ("", "Keep coverage < 80", False),
        ("Hotfixes are exempt", "Never push to main.", False),
    ],
)
def test_every_sentence_has_to_be_there(description, body, covered):
    assert is_covered(description, body, by=COVER) == covered
