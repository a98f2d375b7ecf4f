import pytest

from memtend import Store
from tests.support import entry_text, write_files

ENTITIES = {
    "people/dan-okafor.md": "---\nname: Dan Okafor\naliases: [Danno]\n---\nRuns the ledger.\n",
    "people/dan-lee.md": "# Dan Lee (design)\n\nDraws the icons.\n",
    "people/mark.md": "# Mark Ruiz\n\nSigns off releases.\n",
    "people/will.md": "Keeps the servers up.\n",
    "people/may.md": "Does the books.\n",
    "people/zoe.md": "\ufeff---\r\nName: Zoë Müller\r\n---\r\nTranslates.\r\n",
    "people/zhang.md": "---\nname: 张伟\naliases:\n  - ダン\n---\nBuilds the app.\n",
    "projects/checkout.md": "The new way to pay.\n",
    "projects/zephyr/overview.md": "# Overview\n\nMoves us off the old queue.\n",
    "vendor.md": "---\nname: Initrode Ltd\nmetadata:\n  entity: Organization\n---\nHosts us.\n",
    "people/README.md": "One file for each person.\n",
    ".archive/people/olga.markdown": "Left.\n",
}


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "shop", {"src/money.py": "", "src/tax.py": ""})


@pytest.fixture
def store(folder, project):
    notes = {
        "freeze.md": entry_text("freeze", "No Friday releases", body="Agreed with Mark.\n"),
        "ticks.md": entry_text("ticks", "Ticking off", body="Mark each item, then `Mark`.\n"),
        "which.md": entry_text("which", "Hearsay", body="Dan wants bigger buttons.\n"),
    }
    with Store.open(write_files(folder, ENTITIES | notes), project=project) as store:
        store.catch_up()
        yield store
