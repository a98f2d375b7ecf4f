from tests.support import write_files


def test_add_list_and_show(cli):
    added = cli.json("audit", "add", "--activity", "cart", "--decision", "A", "--option", "B")
    cli("audit", "add", "--agent", "qa", "--summary", "Tested \x1b[2J it.")
    assert added["decisions"] == [{"text": "A", "options": ["B"], "why": ""}]
    assert cli.json("audit", "list", "--agent", "Main") == [added]
    assert "1 decision" in cli("audit", "list").stdout
    assert "Option: B" in cli("audit", "show", "main-cart").stdout
    assert "\x1b" not in cli("audit", "show", "qa-work.md").stdout
    assert "No audit record" in cli("audit", "show", "../../history.db", status=1).stderr


def test_validate_fails_only_on_an_error(cli, folder):
    write_files(folder, {"audit/2026-01-31/dev-cart.md": "Fixed the cart."})
    assert [flaw["rule"] for flaw in cli.json("audit", "validate")] == ["header"]
    assert "in order" in cli("audit", "validate", "--fix").stdout
    write_files(folder, {"audit/2026-01-31/empty.md": ""})
    assert "empty.md" in cli("audit", "validate", "--fix", status=1).stdout
    assert "Skipped audit/2026-01-31/empty.md" in cli("audit", "list").stderr
