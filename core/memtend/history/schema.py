"""The format of `history.db`. Once released, a script never changes: add the next one instead."""

_FORMAT_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO facts VALUES ('epoch', lower(hex(randomblob(8))));
INSERT INTO facts VALUES ('first seen', CAST(strftime('%s', 'now') AS REAL));
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    base INTEGER,
    depth INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    operation INTEGER,
    time REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    path TEXT NOT NULL,
    before INTEGER,
    after INTEGER,
    moved_from TEXT NOT NULL,
    session TEXT NOT NULL,
    incidental INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    before_modified_ns INTEGER NOT NULL,
    after_modified_ns INTEGER NOT NULL,
    by_memtend INTEGER NOT NULL,
    inherited INTEGER NOT NULL
);
CREATE INDEX changes_by_path ON changes (path);
CREATE INDEX changes_by_source ON changes (moved_from) WHERE moved_from != '';
CREATE INDEX changes_by_operation ON changes (operation);
CREATE INDEX changes_unseen ON changes (id) WHERE NOT seen;
CREATE TABLE heads (
    path TEXT PRIMARY KEY,
    blob INTEGER,
    stamp INTEGER NOT NULL,
    created REAL NOT NULL,
    modified_ns INTEGER NOT NULL,
    problem TEXT NOT NULL,
    revision INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX heads_by_revision ON heads (revision);
CREATE TABLE undo_steps (
    operation INTEGER PRIMARY KEY,
    actor TEXT NOT NULL,
    summary TEXT NOT NULL,
    state TEXT NOT NULL,
    latest INTEGER NOT NULL,
    pair TEXT,
    partner BLOB,
    receives INTEGER
);
CREATE TABLE intents (
    number INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    before INTEGER,
    after INTEGER,
    before_modified_ns INTEGER NOT NULL
);
CREATE TABLE uses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    session TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    why TEXT NOT NULL,
    rejected INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX uses_by_path ON uses (path);
CREATE INDEX uses_by_session ON uses (session);
CREATE INDEX uses_rejected ON uses (id) WHERE rejected;
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    verdict TEXT NOT NULL,
    until REAL NOT NULL,
    path TEXT NOT NULL,
    rule TEXT NOT NULL,
    other TEXT NOT NULL,
    mark TEXT NOT NULL
);
CREATE INDEX reviews_by_path ON reviews (path);
CREATE INDEX reviews_by_other ON reviews (other);
CREATE TABLE sweeps (id INTEGER PRIMARY KEY AUTOINCREMENT, finished REAL, figures TEXT NOT NULL);
CREATE TABLE sweep_steps (
    sweep INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    card INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    severity TEXT NOT NULL,
    path TEXT NOT NULL,
    rule TEXT NOT NULL,
    other TEXT NOT NULL,
    mark TEXT NOT NULL,
    operation INTEGER NOT NULL,
    review INTEGER NOT NULL
);
CREATE TABLE candidates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    confidence REAL NOT NULL,
    time REAL NOT NULL,
    session TEXT NOT NULL,
    uuid TEXT NOT NULL,
    passage TEXT NOT NULL,
    entities TEXT NOT NULL,
    why TEXT NOT NULL,
    offered REAL NOT NULL,
    verdict TEXT NOT NULL DEFAULT '',
    change INTEGER
);
CREATE TABLE moments (
    uuid TEXT NOT NULL,
    time REAL NOT NULL,
    candidate INTEGER NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (uuid, time, candidate)
) WITHOUT ROWID;
CREATE INDEX moments_by_candidate ON moments (candidate);
CREATE TABLE bookmarks (
    session TEXT PRIMARY KEY,
    turns INTEGER NOT NULL DEFAULT 0,
    last_turn TEXT NOT NULL DEFAULT '',
    size INTEGER NOT NULL DEFAULT 0,
    problem TEXT NOT NULL DEFAULT '',
    tried REAL NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE syntheses (
    week TEXT PRIMARY KEY,
    sessions INTEGER NOT NULL,
    records INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    commits INTEGER,
    skipped TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE topics (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    entry TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    decided REAL NOT NULL DEFAULT 0,
    change INTEGER
);
CREATE TABLE sightings (
    topic INTEGER NOT NULL,
    week TEXT NOT NULL,
    sessions INTEGER NOT NULL,
    found INTEGER NOT NULL,
    advised INTEGER NOT NULL,
    by_model INTEGER NOT NULL,
    confidence REAL NOT NULL,
    text TEXT NOT NULL,
    steps TEXT NOT NULL,
    follow_up TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (topic, week)
) WITHOUT ROWID;
CREATE TABLE citations (
    topic INTEGER NOT NULL,
    week TEXT NOT NULL,
    source TEXT NOT NULL,
    reference TEXT NOT NULL,
    time REAL NOT NULL,
    quote TEXT NOT NULL,
    session TEXT NOT NULL
);
CREATE INDEX citations_by_sighting ON citations (week, topic);
CREATE INDEX citations_by_session ON citations (session);
CREATE TABLE audit_transcripts (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    named REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE audit_records (
    session TEXT NOT NULL,
    day TEXT NOT NULL,
    parent TEXT NOT NULL,
    reference TEXT,
    PRIMARY KEY (session, day)
) WITHOUT ROWID;
CREATE TABLE audit_deliveries (
    agent TEXT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (agent, note)
) WITHOUT ROWID;
CREATE TABLE ignored_names (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE visits (
    session TEXT PRIMARY KEY,
    started REAL NOT NULL,
    active REAL NOT NULL,
    briefed REAL NOT NULL,
    ended REAL NOT NULL,
    prompts INTEGER NOT NULL,
    request TEXT NOT NULL,
    reply TEXT NOT NULL,
    opening TEXT NOT NULL,
    files TEXT NOT NULL,
    given TEXT NOT NULL
);
CREATE INDEX visits_by_activity ON visits (active)
"""

_FORMAT_2 = """
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    time REAL NOT NULL,
    after INTEGER NOT NULL,
    line TEXT NOT NULL
);
CREATE INDEX turns_by_session ON turns (session);
CREATE TABLE hunks (
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    number INTEGER NOT NULL,
    reverted_by INTEGER NOT NULL,
    PRIMARY KEY (first, last, number)
) WITHOUT ROWID;
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    operation INTEGER NOT NULL,
    told INTEGER NOT NULL
);
CREATE INDEX notices_by_path ON notices (path) WHERE path != '';
CREATE TABLE listeners (
    listener TEXT PRIMARY KEY,
    heard INTEGER NOT NULL,
    active REAL NOT NULL,
    ended INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE locks (
    path TEXT PRIMARY KEY,
    blob INTEGER NOT NULL,
    index_path TEXT NOT NULL,
    line TEXT NOT NULL,
    pruned INTEGER NOT NULL,
    repair INTEGER NOT NULL,
    origin INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE guards (
    path TEXT NOT NULL,
    mode TEXT NOT NULL,
    triggers TEXT NOT NULL,
    rule TEXT NOT NULL
);
CREATE TABLE verifications (
    path TEXT PRIMARY KEY,
    time REAL NOT NULL,
    holds INTEGER NOT NULL,
    blob INTEGER NOT NULL,
    evidence TEXT NOT NULL,
    signs TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE conflicts (
    path TEXT NOT NULL,
    blob INTEGER NOT NULL,
    other TEXT NOT NULL,
    other_blob INTEGER,
    mark TEXT NOT NULL
);
INSERT INTO facts SELECT 'upgraded', (julianday('now') - 2440587.5) * 86400
FROM facts WHERE name = 'found';
CREATE TABLE instruction_files (
    path TEXT PRIMARY KEY,
    start TEXT NOT NULL,
    read_only TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE questions (path TEXT PRIMARY KEY, blob INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    verdict TEXT NOT NULL,
    why TEXT NOT NULL,
    request TEXT NOT NULL,
    decision TEXT NOT NULL,
    operation INTEGER NOT NULL
);
CREATE TABLE proposal_parts (
    proposal INTEGER NOT NULL,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    blob INTEGER
);
CREATE INDEX proposal_parts_by_proposal ON proposal_parts (proposal);
CREATE INDEX proposal_parts_by_path ON proposal_parts (path)
"""

MIGRATIONS = (_FORMAT_1, _FORMAT_2)
