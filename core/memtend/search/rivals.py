"""Well-known alternatives, such as npm and pnpm, of which a project uses only one."""

from memtend.search.likeness import Terms, terms_of

# Words for the job, which say nothing about scope, and the rivals for it.
_JOBS = {
    "package manager install add dependencies scripts node javascript": "npm pnpm yarn bun",
    "package manager install add manage dependencies python": "pip poetry uv pipenv conda pdm",
    "test runner framework write javascript": "jest vitest mocha jasmine",
    "test runner framework write python": "pytest unittest",
    "indent indentation code files": "tabs spaces",
    "branch default base target": "main master develop trunk",
    "name naming case": "camelcase snake_case kebab-case pascalcase",
    "spelling english write": "british american",
    "day week weekly": "monday tuesday wednesday thursday friday saturday sunday",
}
_JOB_OF = {rival: terms_of(job) for job, rivals in _JOBS.items() for rival in rivals.split()}
_JOB_OF_TERM = {term: job for job, rivals in _JOBS.items() for term in terms_of(rivals)}


def rival(word: str) -> tuple[str, Terms] | None:
    """The choice that a lower-case word names, and the terms for its job."""
    name = word.removesuffix("s") if word.endswith("days") else word
    return (name, _JOB_OF[name]) if name in _JOB_OF else None


def by_job(terms: Terms) -> Terms:
    """`terms` with each rival replaced by its job, so that texts naming different ones match."""
    for term in terms & _JOB_OF_TERM.keys():
        job = _JOB_OF_TERM[term]
        terms = (terms - terms_of(job) - {term}) | {job}
    return terms
