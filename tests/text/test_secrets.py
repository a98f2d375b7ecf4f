"""Every key here is made up, and assembled at run time so that no scanner reports this file."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.text.secrets import find_secrets, mask
from tests.support import SHARED, needs_real_data


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_block(body, end=True):
    label = "RSA PRIVATE " + "KEY-----"
    return f"-----BEGIN {label}\n{body}" + f"\n-----END {label}" * end


HEX = "0123456789abcdef"
KEY_LINES = f"{noise(64)}\n{noise(63)}/"
TOKENS = [
    ("AWS key", "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")),
    ("DigitalOcean token", "dop_" + "v1_" + noise(64, "0123456789abcdef")),
    ("Google key", "AI" + "za" + noise(35)),
    ("Google token", "ya" + "29." + noise(80)),
    ("GitHub token", "gh" + "p_" + noise(36)),
    ("GitHub token", "github" + "_pat_" + noise(82)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("Slack token", "xo" + "xb-2048163264-" + noise(24)),
    ("Stripe key", "sk" + "_live_" + noise(24)),
    ("Anthropic key", "sk-" + "ant-api03-" + noise(95)),
    ("OpenAI key", "sk-" + "proj-" + noise(100)),
    ("npm token", "np" + "m_" + noise(36)),
    ("PyPI token", "pypi-" + "AgE" + noise(90)),
    ("Hugging Face token", "h" + "f_" + noise(34, string.ascii_letters)),
    ("JSON web token", ".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(40), noise(43)])),
    ("private key", key_block(KEY_LINES)),
    ("private key", key_block(KEY_LINES, end=False)),
    ("private key", key_block(f"Proc-Type: 4,ENCRYPTED\n\n{KEY_LINES}")),
]
KINDS = [kind for kind, _ in TOKENS]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=KINDS)
def test_a_known_shape_is_masked_in_prose_and_in_json(kind, token):
    assert mask(f"İß 密钥 {token} is the one.") == f"İß 密钥 [masked {kind}] is the one."
    assert json.loads(mask(json.dumps(f"a\n{token}\nb"))) == f"a\n[masked {kind}]\nb"


@pytest.mark.parametrize(
    ("template", "value", "kind"),
    [
        ("postgres://app:%s@db.internal/shop", noise(14), "password in a URL"),
        ("redis://:%s@cache:6379", "hunter" + "22", "password in a URL"),
        ("Authorization: Bearer %s", noise(40), "bearer token"),
        ("Authorization: Basic %s", noise(32), "password"),
        ("DB_PASSWORD=%s", noise(16), "password"),
        ("The staging password is `%s`.", "Tr0ub4" + "dor!3", "password"),
        ("The password is %s.", "Winter" + "2031", "password"),
        ("**Password:** %s", "Winter" + "2031!", "password"),
        ('{"clientSecret": "%s"}', noise(30), "secret"),
        ('{\\"api_key\\": \\"%s\\"}', noise(30), "API key"),
        ("export DD_API_KEY=%s", noise(32, "0123456789abcdef"), "API key"),
        ("aws_secret_access_key = %s", noise(39) + "/", "secret"),
        ("https://host/path?token=%s&page=2", noise(24), "token"),
        ("The session token is %s.", "AES" + noise(13), "token"),
        ("The password is %s", "Blake" + "2031", "password"),
        ("| Login | Password |\n|---|---|\n| a | - |\n| b | `%s` |\n", noise(16), "password"),
        ("Host | **DB password**\r\n:-- | --:\r\neu | %s\r\n", "Winter" + "2031", "password"),
        ("| a | b | API key (live) |\n|-|-|-|\n|| x \\| y | **%s** |", noise(24), "API key"),
        ("| Setting | Value |\n| - | - |\n| Client secret | `%s` (old) |", noise(24), "secret"),
        ("Access key for billing\n\nCurrent:\n`%s`", "bil_" + noise(48, HEX), "API key"),
        ("Notes. " * 200 + "Our token, since May:\n%s.", "acme_live_" + noise(32), "API key"),
        ("AccountKey=%s;", noise(86) + "==", "Azure key"),
        ("https://hooks.slack.com/services/%s", "T01AB/B02CD/" + noise(24), "Slack webhook"),
        ("GITHUB_TOKEN=%s", "gh" + "p_" + noise(36), "GitHub token"),
    ],
)
def test_a_value_is_known_by_its_place(template, value, kind):
    assert mask(template % value) == template % f"[masked {kind}]"


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        "sk-" + "learn-pipeline-for-the-ranking-model-v2",
        "task-" + noise(40),
        "password: ${DB_PASSWORD}",
        "password = os.environ['DB_PASSWORD2']",
        "PASSWORD=<your-password>",
        "password: changeme123",
        "The password is required.",
        "The password is base64-encoded.",
        "password: argon2id",
        "secret: prod/db/credentials-v2",
        "api_key = settings.OPENAI_KEY_V2",
        "token = response.data.oauth2AccessValue",
        "token: 550e8400-e29b-41d4-a716-446655440000",
        "token: " + noise(40, "0123456789abcdef"),
        "commit " + noise(40, "0123456789abcdef"),
        "max_token: 200000000",
        "Authorization: Bearer $ACCESS_TOKEN",
        "postgres://postgres:postgres@localhost:5432/app",
        "https://user:${PASS}@host",
        key_block("..."),
        "RewardToken is ERC4626",
        "BadgeToken is IERC721Enumerable",
        "The refresh token is AES128CBC encrypted.",
        "secret: ChaCha20Poly1305",
        "token: Ed25519-signed",
        "The secret is secp256k1.",
        "The password is PBKDF2WithHmacSHA512 hashed.",
        "token: Uint8Array",
        "| Token | Use |\n|---|---|\n| `color-blue-500` | Links |",
        "| User | Password |\n|---|---|\n| ci | `$CI_PASSWORD` |\n| me | see vault2024 |",
        f"| Password reset | Id |\n|---|---|\n| {noise(12)} | {noise(12)} |",
        f"| User | Password |\n|---|---|\n\n| ops | {noise(12)} |",
        "The export is named rows_" + noise(64, HEX),
        "The API key changed in commit_" + noise(40, HEX),
        f"The API key is read by dist/app_{noise(32, HEX)}.js",
    ],
)
def test_what_only_looks_like_a_secret_is_left_alone(text):
    assert find_secrets(text) == []


@given(st.lists(st.sampled_from([token for _, token in TOKENS]) | st.text()))
def test_masking_leaves_nothing_to_find(parts):
    assert find_secrets(mask(" ; ".join(parts))) == []


@needs_real_data
def test_real_memory_raises_no_false_alarm():
    files = list(SHARED.glob("data/folders/**/*.md"))
    assert files
    assert [file for file in files if find_secrets(file.read_text(encoding="utf-8"))] == []
