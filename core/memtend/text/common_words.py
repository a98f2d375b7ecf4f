"""English words that say little: those of any talk about programming, and those that are names too.

A memory folder is too small to show this by itself: in fifty entries `explain` can be as rare as
`postgres`.
"""

from functools import lru_cache

from memtend.text.words import STOP_WORDS, Query, is_assent, stem

_EVERYDAY = frozenset(
    """
    able above across actual add ahead ago allow almost along already alright always another answer
    anything anyway appear apply around ask away awesome back bad based begin behind below best
    better between big bit break bring brief call came cannot care carry case cause change check
    cheers choose clean clear close come common compare complete consider continue cool correct
    create current day default describe detail difference different done during early easy either
    empty end enough even ever every everything exact example exist expect explain fact far feel few
    finally find fine finish first fix follow found full give go goes going gone good got great
    guess half handle happen hard hello help hey hi high hold however idea include inside instead
    keep kind know large last later least leave left less let like little long look lot low made
    main make many matter maybe mean mention mind minute miss moment morning move name never new
    next nice nothing number often old one open order otherwise own part people per perfect pick
    place plain point possible pretty probably problem proceed proper put question quick quite
    rather read ready real reason remind remove replace rest result right run said say second see
    seem send sense sentence set several short show side simple since single small somebody someone
    something sorry sort sound start state stay step still stop stuff suggest sure take talk tell
    thing think thought three time today together told tomorrow took top try turn two understand
    update use used useful usual via vs wait way week well went whole within without wonder word
    work write wrong wrote yeah yep yesterday zero

    app argument array block bug class code command comment constant convert count data define
    delete directory edit error field file folder format function import input int item key line
    list loop method module object option output parameter path print program project rename repo
    return script source string syntax system test text type user value variable version
    """.split()  # noqa: SIM905
)
# What the agent is told to do at the end of any task.
_CHORES = frozenset("commit push pr merge ship undo retry redo 提交 推送".split())  # noqa: SIM905
_ASKING = ("what", "why", "how", "which", "who", "when", "where", "is", "are", "does", "explain")
_OURS = frozenset(["i", "my", "we", "our", "us", "you", "this", "here"])
_LONGEST_QUESTION = 300
_NEAR_DAYS = ("tomorrow", "tonight", "yesterday", " from now")
_BEFORE_DAYS = ("next ", "last ", "this ", "coming ")
_DAY_STARTS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", "week")

_ALSO_NAMES = frozenset(
    """
    amber angel april art august autumn baker basil bell bill bishop blue bob brook brown buck bud
    candy carol chase cherry chip chuck clay cliff cook crystal daisy dale dawn dean dot drew duke
    earl eve faith fern fox frank gene ginger glen grace grant gray green grey guy hall harmony
    hazel heath hill holly honey hope hunter iris ivy jack jade jay jewel joy june king lance lane
    lee lily major march mark mason max melody mercy miles min moon nick norm olive page park pat
    patience pearl peg penny pierce pip poppy price ray red reed rich river rob robin rod rose ruby
    rusty sage sandy sky smith spring star stone storm sue summer sun sunny victor violet wade ward
    white win winter wolf wood young black

    access account action activity admin agent alert alpha analysis analytics android api apple
    approval architecture archive asset assistant audio audit auth authentication automation backend
    backlog backup badge balance banner base batch beacon benchmark beta billing blog board book
    boot bot box branch bridge browser budget buffer build bundle business button cache calendar
    campaign canvas card cart catalog category channel chart chat checkout cleanup cli client clock
    cloud cluster column commit community company compass compiler compliance component config
    configuration connect connection console contact container content context contract control
    cookie copy core cost coverage crawler credit cron customer daemon dashboard database date debug
    delivery delta demo dependency deploy deployment design desktop dev device diff digest discovery
    display doc docs document documentation domain download draft drive driver echo edge editor
    email engine entry environment event experiment export extension feature feed feedback fetch
    filter finance flag flow focus font forge fork form forum foundation frame framework frontend
    game garden gate gateway general goal graph grid group growth guard guide harbor header health
    history home hook host hub icon identity image inbox incident index infra infrastructure ingest
    insight install integration interface internal inventory invoice issue job journal kernel label
    landing language launch layer layout lead learn ledger legacy legal library license lift light
    limit link lint live load local location lock log login mail maintenance manager map market
    marketplace master match media meeting member memory menu merge message meta metric migration
    mirror mobile mode model monitor music native network news node note notification notion office
    onboarding online operation ops overview owner package panel parser partner patch pay payment
    payroll performance permission phase phone photo pilot pipeline plan platform play player plugin
    policy poll pool port portal post power preview privacy process product production profile
    progress prompt prototype proxy publish pull pulse push quality query queue quote radar rank
    rate recommendation record redesign refactor reference refund registry relay release remote
    render report request research resource response restore retry review rewrite risk roadmap
    rocket role rollout root route router rule runner safe sale sample sandbox save scale scan
    schedule scheduler schema scope score scout screen sdk search secret section security select
    server service session setting setup shadow share shell shield ship shop sign signal signup site
    slack slide snapshot social space spark spec speed sprint square stack stage staging standard
    stat status storage store story strategy stream stripe studio style subscription summary support
    survey switch sync tab table tag target task team template terminal theme thread ticket timeline
    todo token tool topic trace track tracker trade traffic train transfer travel tree trial trust
    ui unit upgrade upload usage validation vault video view vision voice wallet warehouse watch
    wave web webhook website widget wiki window wizard worker workflow workspace world zoom
    """.split()  # noqa: SIM905
)
_NOUN_ENDINGS = ("tion", "sion", "ment", "ness", "ility", "ization")


def is_general_question(query: Query) -> bool:
    """A question with nobody and nothing of ours in it is often about the world at large."""
    words = query.words if len(query.text) <= _LONGEST_QUESTION else []
    return bool(words) and words[0] in _ASKING and _OURS.isdisjoint(words)


def is_routine(terms: list[str]) -> bool:
    """Whether a prompt of these terms names no subject, as "go on" and "commit this" do not."""
    rest = [term for term in terms if term not in _CHORES]
    return is_assent(" ".join(rest)) or (len(rest) < len(terms) and all(map(is_everyday, rest)))


def may_hold_relative_date(text: str) -> bool:
    """True of any text with a "tomorrow" or a "next Friday", and far quicker than finding it."""
    lowered = text.lower()
    leads = (lead for lead in _BEFORE_DAYS if lead in lowered)
    return any(sign in lowered for sign in _NEAR_DAYS) or any(
        lead + day in lowered for lead in leads for day in _DAY_STARTS
    )


@lru_cache(maxsize=1024)
def is_everyday(term: str) -> bool:
    """Also true of numbers, single letters, and pairs with kana, which are parts of words."""
    has_kana = not term.isascii() and any("\u3041" <= letter <= "\u30fc" for letter in term)
    if term.isdigit() or len(term) == 1 or has_kana:
        return True
    root = stem(term)
    return not _EVERYDAY.isdisjoint((term, root, root + "e", root + "y"))


def is_common(word: str) -> bool:
    """`word` is folded."""
    root = stem(word)
    is_listed = word in STOP_WORDS or not _ALSO_NAMES.isdisjoint((word, word.removesuffix("s")))
    is_inflected = word.endswith(("ing", "ed")) and not _ALSO_NAMES.isdisjoint((root, root + "e"))
    return is_listed or is_inflected or is_everyday(word) or word.endswith(_NOUN_ENDINGS)
