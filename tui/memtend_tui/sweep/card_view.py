"""How a card looks: the case, the entry or the pair, and the suggested fix."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from memtend.base.errors import MemtendError
from memtend.inbox.inbox import Inbox
from memtend.store.store import Store
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.checks.sync_conflicts import SYNC_CONFLICT
from memtend.sweep.findings import SEVERITIES, Finding
from memtend.sweep.ledger import suggested_fixes
from memtend.sweep.runner import RULES
from memtend_tui.background import in_background
from memtend_tui.bars.keys import offer
from memtend_tui.sessions.preview import SessionPreview
from memtend_tui.showing import plain
from memtend_tui.sweep.card_file import CardFile
from memtend_tui.sweep.card_text import SEVERITY_COLORS, case_text, outcome_label
from memtend_tui.sweep.hand import Hand
from memtend_tui.sweep.preview import preview
from memtend_tui.widgets.diff import Line, tally

# The list of a group, the evidence and the diff each get about this share of the height.
_SHARE = 5
_FEWEST_ROWS = 4
_KEEPING = "Age and disuse prove nothing. If it no longer holds, edit or archive it."
_SIDES = {"keep_left": "keep this", "keep_right": "keep this"}
_MACHINES = {"keep_left": "keep the other machine's", "keep_right": "keep this machine's"}


class CardView(Vertical):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._case = Static(id="case", classes="pane -snug")
        self._fix = Static(id="fix", classes="pane -snug")
        self.files = (CardFile(store), CardFile(store))
        self._session_preview = SessionPreview().add_class("pane")

    def compose(self) -> ComposeResult:
        yield self._case
        yield Horizontal(*self.files, self._session_preview)
        yield self._fix

    def show(self, hand: Hand) -> None:
        width = self.app.size.width - self._case.gutter.width
        rows = max(self.app.size.height // _SHARE, _FEWEST_ROWS)
        self._show_case(hand, width, rows)
        self._show_files(hand)
        self._show_fix(hand, width, rows)

    def diff_of(self, findings: Sequence[Finding], context: int = 0) -> list[Line]:
        return preview(self._store, partial(suggested_fixes, findings=findings), context)

    def _show_case(self, hand: Hand, width: int, rows: int) -> None:
        card, color = hand.card, SEVERITY_COLORS[hand.card.severity]
        self._case.update_classes({f"-{each}": each == card.severity for each in SEVERITIES})
        self._case.border_title = Content.assemble(
            (card.title, f"bold {color}"), (f" · {card.severity}", "$text-muted")
        )
        self._case.update(case_text(hand, width, rows))
        alike = len(hand.sweep.of_kind(card))
        offers = [offer(self.app, "next_finding", "single one out")] if hand.is_group else []
        if hand.whole_kind:
            offers = [Content.styled(f" the next key acts on all {alike} ", "bold reverse $accent")]
        elif alike > len(hand.sweep.open_findings(card)):
            offers.append(offer(self.app, "whole_kind", f"all {alike} of this kind"))
        self._case.border_subtitle = Content(" · ").join(offers) or None

    def _show_files(self, hand: Hand) -> None:
        """A candidate has no file yet, and shows the moment that it came from."""
        id = candidate_id(hand.shown)
        self.files[0].display, self._session_preview.display = not id, bool(id)
        self.files[1].display = hand.is_pair
        if id:
            with suppress(MemtendError):  # Its session was forgotten meanwhile.
                candidate = Inbox(self._store).get(id)
                self._session_preview.look_at(candidate.session, candidate.uuid)
        keys = _MACHINES if hand.card.rule == SYNC_CONFLICT.name else _SIDES
        sides = zip(self.files, hand.shown.paths, keys.items(), strict=False)
        for file, path, (action, effect) in sides:
            keep = offer(self.app, action, effect) if hand.is_pair else None
            file.show(path, hand.shown.evidence, keep)
            file.set_class(hand.is_pair and path == hand.path, "-chosen")

    def _show_fix(self, hand: Hand, width: int, rows: int) -> None:
        self.workers.cancel_group(self, "preview")
        targets = hand.targets
        fixes = list(dict.fromkeys(finding.fix for finding in targets if finding.fix))
        self._fix.border_subtitle = ""
        self._fix.styles.text_wrap = "nowrap" if fixes else "wrap"
        if not targets:
            self._fix.border_title = f"✓ {outcome_label(hand.sweep.outcome_of(hand.shown))}"
            offers = offer(self.app, "sweep_undo", "undo"), offer(self.app, "skip", "go on")
            self._fix.update(Content("   ").join(offers))
        elif hand.keeps_by_default:
            label = "Keep it" if len(targets) == 1 else f"Keep all {len(targets)}"
            self._fix.border_title = offer(self.app, "apply_fix", label).stylize("bold")
            self._fix.update(Content.styled(_KEEPING, "$text-muted"))
        elif not fixes:
            self._fix.border_title = "Yours to judge"
            rule = RULES.get(hand.card.rule)
            self._fix.update(Content.styled(rule.about if rule else "", "$text-muted"))
        else:
            label = plain(fixes[0].label)
            if (fixable := sum(bool(finding.fix) for finding in targets)) < len(targets):
                label = f"Fix {fixable} of {len(targets)}, such as: {label}"
            elif len(fixes) > 1:
                label = f"{len(fixes)} fixes, such as: {label}"
            self._fix.border_title = offer(self.app, "apply_fix", label).stylize("bold")
            self._fix.border_subtitle = offer(self.app, "show_fix", "whole diff")
            self._fix.update(Content.styled("…", "$text-muted"))
            self._preview(targets, hand.path, width, rows)

    @work(group="preview")
    async def _preview(
        self, findings: Sequence[Finding], shown: str, width: int, rows: int
    ) -> None:
        try:
            lines = await in_background(partial(self.diff_of, findings))
        except MemtendError as error:
            self._fix.update(Content.styled(plain(str(error)), "$error"))
        else:
            self._fix.update(Content("\n").join(_gist(lines, shown, width, rows)))


def _gist(lines: list[Line], shown: str, width: int, rows: int) -> list[Content]:
    """The start of the diff. A line gets a second row only if all of them can."""
    lines = [line for line in lines if line.sign in ("", "+", "-") and line.text.strip()]
    files = [line.text for line in lines if not line.sign]
    if files == [shown]:
        del lines[0]
    height = 2 if len(lines) + sum(bool(line.sign) for line in lines) <= rows else 1
    gist = []
    for line in lines[:rows]:
        name = Content.styled(line.text, "$text-muted").truncate(width, ellipsis=True)
        gist += line.glimpse(width, height) if line.sign else [name]
    if len(lines) > rows:
        where = f" in {len(files)} files" if len(files) > 1 else ""
        # A file's name is not shown without any of its lines.
        gist[-1 if lines[rows - 2].sign else -2 :] = [
            tally(lines) + Content.styled(where, "$text-muted")
        ]
    return gist or [Content.styled("It changes no file.", "$text-muted")]
