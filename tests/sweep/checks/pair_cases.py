"""Planted pairs, the older first. Each text is an entry's description and its body."""


def _pairs(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


CONFLICTS = _pairs("""
Retry failed jobs at most 3 times | Retry failed jobs at most 5 times
Always squash commits before merging | Never squash commits before merging
Add docstrings to private functions | Don't add docstrings to private functions
Every story must pass the full checklist | The checklist is now optional
Code review is required for docs changes | Code review is not required for docs changes
Enable strict mode in the compiler | Disable strict mode in the compiler
Log all deferred work | Fix it now, do not log deferred work
Use npm | Use pnpm
Use npm to install packages | Always use pnpm for dependencies
Use httpx instead of requests | Use requests for HTTP calls
Prefer rebase over merge | Prefer merge over rebase
Use Flyway for migrations | Use Liquibase for migrations
Format the code with black | Format the code with ruff
The dev server runs on port 3000 | The dev server now listens on port 5173
The project targets Python 3.10 | The project targets Python 3.12
Keep lines under 80 characters | Keep lines under 120 characters
Open pull requests against develop | Open pull requests against main
Releases go out on Tuesdays | Releases go out on Thursday
Deploy with `make deploy` | Deploy with `./scripts/ship.sh`
Indent with tabs | Indent with spaces
Always update the changelog | Skip the changelog
Push without asking | Never push without asking
Emojis are allowed in commit messages | No emojis in commit messages
Mock the database in tests | Never mock the database
The request timeout is 30 seconds | The request timeout is 60 seconds
""")

DUPLICATES = _pairs("""
Run the linter before every commit | Before every commit, run the linter
Never force push to a shared branch | Do not force push shared branches
The latency dashboard shows slow requests by route | Slow requests by route: latency dashboard
Keep answers short and lead with the result | Lead with the result, keep the answer short
Use pnpm, not npm | Use pnpm instead of npm
提交之前必须运行全部测试 | 提交之前必须先运行全部测试
""")

LOOK_ALIKES = _pairs("""
Migration 12 is applied on staging | Migration 13 is applied on staging
Every change must have E2E testing | Reading the code is not E2E testing
Use SQLite in tests | Use Postgres in production
Enable debug logging in staging | Disable debug logging in production
The billing service runs on port 8080 | The search service runs on port 9090
Use a real DB | Never mock the DB
Mock the network in unit tests | Never mock the network in integration tests
Never push to main | Always run the tests before pushing to main
Never deploy on Fridays | Deploy with `make deploy`
Never merge without a review | Merge after a review
Use ruff for linting | Use mypy for type checking
Use npm for the docs site | Use pnpm for the storefront
Use type hints for new code | Use docstrings for new code
Phase 1 of the importer is done, 120 tests pass | Phase 2 of the importer is done, 180 tests pass
Story 14 adds the export limit | Story 15 adds the export limit
Never commit secrets | Commit the lock file
Do not use tabs | Indent with spaces
The read timeout is 30 seconds | The write timeout is 60 seconds
Run `ruff check` before committing | Run `pytest` before committing
Do not forget to update the changelog | Always tag the release after updating the changelog
Backups run on Sundays | Releases go out on Tuesdays
Ask before deleting branches | Do not ask before running tests
Never skip the tests | Always run the tests before a release
Use Node 18 for the legacy admin | Use Node 22 for the storefront
""")
