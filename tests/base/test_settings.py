import subprocess
import sys

import pytest

from memtend.agent.brief import compose_brief
from memtend.base import settings
from memtend.base.errors import MemtendError
from memtend.base.settings import SETTINGS, config_path, mistakes
from memtend.machine.model import configured_model
from memtend.sessions.policy import is_keeping
from tests.cli.conftest import CommandLine
from tests.support import write_files

cli = CommandLine()
MISSPELT = '[sessions]\nkeep = true\nexlude = ["~/clinic"]\n'


def configure(text):
    write_files(config_path().parent, {"config.toml": text})


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda each: each.key)
def test_a_setting_has_help_and_takes_its_own_default(setting):
    assert setting.help.endswith(".")
    assert setting.accepts(setting.default)
    assert (setting.read(), setting.is_set()) == (setting.default, False)


@pytest.mark.parametrize(
    ("text", "advice", "stops_keeping"),
    [
        ("[sessions]\nexlude = []", "no key 'exlude'. Did you mean 'exclude'?", True),
        ("[sessions]\nEXCLUDE = []", "Did you mean 'exclude'?", True),
        ("[sessions]\nretention-days = 3", "Did you mean 'retention_days'?", True),
        ("[sessions]\nskip_these = []", "It takes keep, exclude, retention_days.", True),
        ("[session]\nexclude = []", "no table 'session'. Did you mean 'sessions'?", True),
        ("[privacy]\nexclude = []", "Did you mean 'sessions.exclude'?", True),
        ("[sync]\nexclude = []", "Did you mean 'sessions.exclude'?", True),
        ("exclude = []", "Did you mean 'sessions.exclude'?", True),
        ('"sessions.exclude" = []', "Did you mean 'sessions.exclude'?", True),
        ("[[sessions]]\nkeep = true", "sessions must be a table", True),
        ("[sessions]\nexclude = ['~no-such-user/x']", "whole paths", True),
        ('[sessions]\nexclude = ["~\\u0000"]', "whole paths", True),
        ("[sessions]\nretention_days = true", "a whole number from 0 to 100,000", True),
        ("[budget]\nbreif = 1", "Did you mean 'brief'?", False),
        ("[colours]\nred = 1", "The file takes budget, recall,", False),
        ("[catch]\nauto_accept = nan", "a number from 0 to 1", False),
        ("[model]\ntimeout = 0", "a number of seconds", False),
        ('"\\u001b[2J" = 1', "there is no key", False),
    ],
)
def test_a_mistake_is_named(text, advice, stops_keeping):
    configure(text)
    (mistake,) = mistakes()
    assert advice in mistake.message
    assert mistake.message.isprintable()
    assert mistake.stops_keeping == stops_keeping


def test_what_the_first_release_took_still_works():
    configure(
        "\ufeffnote = 'mine'\r\n[budget]\r\nbrief = -1\r\n[catch]\r\nauto_accept = 1\r\n"
        "[model]\r\ncommand = false\r\n[sessions]\r\nkeep = true\r\n[tui]\r\ntheme = 'dark'\r\n"
    )
    assert (settings.BRIEF_BUDGET.read(), settings.AUTO_ACCEPT.read()) == (-1, 1)
    assert configured_model() is None
    assert is_keeping()
    assert [each.is_unknown_key for each in mistakes()] == [True, True]


def test_a_file_in_utf16_does_not_pass_for_an_empty_one():
    configure("[audit]\nenabled = false\n".encode("utf-16"))
    with pytest.raises(MemtendError, match="Save it as UTF-8"):
        settings.AUDIT_ENABLED.read()


def test_a_table_that_the_file_lacks_costs_no_parser():
    configure("[sessions]\nkeep = true\n")
    script = (
        "import sys; from memtend.base.settings import PROMPT_BUDGET;"
        "print(PROMPT_BUDGET.read(), 'tomllib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"1800", b"False"]


def test_the_brief_has_one_line_for_all_mistakes_and_leads_with_the_gravest(store):
    configure(f"[budget]\nbreif = 1\n{MISSPELT}")
    (line,) = compose_brief(store).notices
    assert "'exlude'" in line
    assert line.endswith("no session is kept or audited. `memtend doctor` lists 1 more.")


def test_the_commands_that_a_mistake_concerns_name_it_once(folder):
    configure(MISSPELT)
    assert cli("sessions", "import", status=1).stderr.count("Did you mean 'exclude'?") == 1
    assert cli("sessions", "status").stderr.count("Did you mean 'exclude'?") == 1
    assert cli.json("sessions", "status")["keep"] is False
    assert "exlude" not in cli("list", "--dir", folder).stderr


def test_doctor_lists_the_mistakes_of_every_table_and_theme(folder):
    configure(f"{MISSPELT}[check.stael]\ndays = 9\n[keys]\nprun = 'x'\n")
    write_files(config_path().parent, {"themes/dusk.toml": "acent = 'red'"})
    lines = cli("doctor", "--dir", folder, status=1).stdout.splitlines()
    named = {line.split("'")[-2]: line.split()[0] for line in lines if "Did you mean" in line}
    assert named == {"exclude": "error"} | dict.fromkeys(["stale", "prune", "accent"], "warning")
