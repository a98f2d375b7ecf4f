"""English words that people, projects and companies are also named after."""

from memtend.search.everyday import is_everyday
from memtend.search.words import STOP_WORDS, stem

_WORDS = frozenset(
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


def is_common(word: str) -> bool:
    """`word` is folded."""
    root = stem(word)
    is_listed = word in STOP_WORDS or not _WORDS.isdisjoint((word, word.removesuffix("s")))
    is_inflected = word.endswith(("ing", "ed")) and not _WORDS.isdisjoint((root, root + "e"))
    return is_listed or is_inflected or is_everyday(word) or word.endswith(_NOUN_ENDINGS)
