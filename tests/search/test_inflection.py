import pytest

from memtend.search.fulltext import search
from memtend.search.recall import recall
from tests.search.support import feed, paths
from tests.support import entry_text

# What is written, single words in other forms, and a prompt.
LANGUAGES = {
    "ru": ("После сборки обновляем сертификаты сервера", "сборка сертификат серверами обновлять",
           "как обновить сертификат на серверах"),
    "uk": ("Після збірки оновлюємо сертифікати", "збірка сертифікатів", "збірка і сертифікат"),
    "el": ("Οι ενημερώσεις του διακομιστή γίνονται νύχτα", "ενημέρωση ΔΙΑΚΟΜΙΣΤΕΣ νύχτες",
           "πότε είναι η ενημέρωση για διακομιστές"),
    "de": ("Die Rechnungen werden nach der Konfiguration verschickt",
           "Rechnung Konfigurationen verschicken", "wie verschicke ich eine Rechnung"),
    "es": ("Las facturas se envían desde los servidores nuevos", "factura servidor enviar nueva",
           "cómo enviar una factura al servidor"),
    "pl": ("Faktury wysyłamy po wdrożeniu serwera", "faktura fakturami wdrożenie serwerów",
           "jak wysyłać fakturę po wdrożeniach"),
    "tr": ("Faturalar sunucuda yedeklendikten sonra gönderilir", "fatura sunucular faturaları",
           "faturayı sunucudan nasıl alırım"),
    "fi": ("Laskut säilytetään palvelimella", "lasku laskuissa palvelimelle", "lasku palvelimesta"),
}  # fmt: skip


def keep(catalog, text):
    feed(catalog, {"x.md": entry_text("x", text, body=text)})


@pytest.mark.parametrize(("written", "words", "prompt"), LANGUAGES.values(), ids=LANGUAGES)
def test_other_forms_of_a_word_find_it(catalog, written, words, prompt):
    keep(catalog, written)
    assert [word for word in words.split() if "x.md" not in paths(search(catalog, word))] == []
    assert paths(recall(catalog, prompt)) == ["x.md"]


@pytest.mark.parametrize(
    ("written", "prompt"),
    [
        ("Как и что мы проверяем для клиента", "как и что мы готовим для ужина"),
        ("Wir nutzen eine Einstellung für das Datum", "wir kochen eine Suppe für das Fest"),
    ],
)
def test_small_words_recall_nothing(catalog, written, prompt):
    keep(catalog, written)
    assert recall(catalog, prompt) == []


def test_an_english_prompt_is_not_read_as_another_language(catalog):
    keep(catalog, "Der Portier und die Cartoons")
    assert search(catalog, "where is the port of the cart") == []


def test_english_words_do_not_match_by_their_start(catalog):
    feed(catalog, {"de.md": entry_text("de", "Die Rechnung wird nicht gedruckt")})
    keep(catalog, "The portal is for the carpenters")
    assert search(catalog, "port carp") == []
