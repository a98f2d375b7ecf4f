"""What the user's agent proposed, so that the weekly sweep decides on it too."""

from collections.abc import Iterator
from functools import partial

from memtend.inbox.edits import draft_proposal
from memtend.inbox.inbox import Inbox
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.findings import Finding, Fix, Rule, quote
from memtend.sweep.survey import Survey

PROPOSAL = Rule(
    "proposal",
    "warning",
    "Your agent proposes",
    "A verdict of `memtend verify` waits in the inbox. Only a sweep shows it, and the fix accepts "
    "its edits. If it has none, you say which side is right.",
    disputes=True,
)
RULES = (PROPOSAL,)
PROPOSES = True


def proposal_id(finding: Finding) -> int:
    """The inbox id behind a finding. 0 if it has none, or was settled before a restart."""
    is_live = finding.rule == PROPOSAL.name and finding.key.startswith("#")
    return int(finding.key[1:]) if is_live else 0


def inbox_id(finding: Finding) -> int:
    """The id of the candidate or proposed edit behind a finding, or 0."""
    return candidate_id(finding) or proposal_id(finding)


def check(survey: Survey) -> Iterator[Finding]:
    for proposal in Inbox(survey.store).edits():
        if survey.judges(proposal.path):
            plan = partial(draft_proposal, id=proposal.id)
            what = (
                f'You asked "{quote(proposal.request)}"' if proposal.request else proposal.verdict
            )
            archives = any(edit.action == "archive" for edit in proposal.edits)
            fix = Fix(quote(proposal.label), plan, action="archive" if archives else "edit")
            yield PROPOSAL.finding(
                proposal.path,
                f"{what[0].upper()}{what[1:]}: {proposal.why}".removesuffix(": "),
                evidence=tuple(quote(f"{each.file}: {each.text}") for each in proposal.evidence),
                fix=fix if proposal.edits else None,
                key=f"#{proposal.id}",
                weight=1.0,
            )
