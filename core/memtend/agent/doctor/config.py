"""Mistakes in `config.toml`, with the rules of `check` taken into account."""

from memtend.base.settings import CHECK_TABLE, Mistake, mistakes


def config_mistakes() -> list[Mistake]:
    """The rules are slow to import, so that is done only for a file with a `[check]` table."""
    if not CHECK_TABLE.read_or_default():
        return mistakes()
    from memtend.sweep.runner import rule_settings

    return mistakes(declared=rule_settings())
