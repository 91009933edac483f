-- Only TEXT and BIGINT, so that SQLite and PostgreSQL take the same statements.

CREATE TABLE projects (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- The number that the next settling of a trace gets.
    next_seq BIGINT NOT NULL
);
INSERT INTO projects VALUES (1, 'default', 1);

CREATE TABLE segments (
    project BIGINT NOT NULL,
    name TEXT NOT NULL PRIMARY KEY,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    traces BIGINT NOT NULL,
    spans BIGINT NOT NULL,
    scores BIGINT NOT NULL,
    judgements BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    -- By the spans' clocks.
    earliest BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    -- By ours.
    first_arrival BIGINT NOT NULL,
    written BIGINT NOT NULL,
    -- Of the traces that have their text: the first arrival, and the first moment at which one must lose it anyway.
    text_arrival BIGINT NOT NULL,
    text_due BIGINT NOT NULL,
    -- JSON: the size and digest of each of its files.
    checksums TEXT NOT NULL,
    -- 1 while it is set aside, since a file is not as it was written.
    damaged BIGINT NOT NULL
);

CREATE TABLE trace_index (
    project BIGINT NOT NULL,
    id_high BIGINT NOT NULL,
    id_low BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    spans BIGINT NOT NULL,
    complete BIGINT NOT NULL,
    PRIMARY KEY (project, id_high, id_low)
);

-- Settlings that a later one replaced, until compaction drops their rows.
CREATE TABLE superseded (
    project BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);

-- Segments that compaction replaced, until no query can be reading them.
CREATE TABLE retired (
    name TEXT NOT NULL PRIMARY KEY,
    retired_at BIGINT NOT NULL
);

CREATE TABLE keys (
    id BIGINT PRIMARY KEY,
    project BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    owner TEXT NOT NULL,
    wrapped TEXT NOT NULL,
    UNIQUE (project, purpose, owner)
);

CREATE TABLE settings (
    project BIGINT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE api_keys (
    id TEXT NOT NULL PRIMARY KEY,
    project BIGINT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    -- Empty if the key is not bound to one.
    tenant TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created BIGINT NOT NULL,
    -- 0 until it is revoked.
    revoked BIGINT NOT NULL
);

CREATE TABLE audit (
    project BIGINT NOT NULL,
    time BIGINT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE INDEX audit_by_time ON audit (project, time);

-- What tellwhy's own calls to models have taken of a day's budget.
CREATE TABLE spending (
    project BIGINT NOT NULL,
    day BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    reports BIGINT NOT NULL,
    picodollars BIGINT NOT NULL,
    PRIMARY KEY (project, day)
);

-- Diffs and diagnoses. Only `report` has text.
CREATE TABLE findings (
    project BIGINT NOT NULL,
    id TEXT NOT NULL,
    time BIGINT NOT NULL,
    -- The tenant whose keys may read it, the two traces, and what else it is found by. Each may be empty.
    owner TEXT NOT NULL,
    baseline TEXT NOT NULL,
    candidate TEXT NOT NULL,
    labels TEXT NOT NULL,
    -- JSON: its row in a list, and all of it.
    head TEXT NOT NULL,
    body TEXT NOT NULL,
    -- Sealed, or empty. It lasts as long as the text of both traces.
    report TEXT NOT NULL,
    report_key BIGINT NOT NULL,
    arrived BIGINT NOT NULL,
    text_until BIGINT NOT NULL,
    PRIMARY KEY (project, id)
);
CREATE INDEX findings_by_time ON findings (project, time);
CREATE INDEX findings_with_text ON findings (project) WHERE report != '';

CREATE TABLE alerts (
    project BIGINT NOT NULL,
    id TEXT NOT NULL,
    fired BIGINT NOT NULL,
    -- 0 while it is open.
    resolved BIGINT NOT NULL,
    body TEXT NOT NULL,
    -- What the webhook has had: 0 nothing, 1 the firing, 2 the resolution too.
    told BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    next_attempt BIGINT NOT NULL,
    PRIMARY KEY (project, id)
);

-- The rest is for servers that share the catalog.

-- The files that wait to be settled. Each keeps its key from being destroyed.
CREATE TABLE inbox (
    name TEXT NOT NULL PRIMARY KEY,
    key_id BIGINT NOT NULL REFERENCES keys (id),
    bytes BIGINT NOT NULL,
    -- In milliseconds by the catalog's clock, as are the times of a lease.
    listed_at BIGINT NOT NULL,
    is_read BIGINT NOT NULL
);

CREATE TABLE leases (
    name TEXT NOT NULL PRIMARY KEY,
    holder TEXT NOT NULL,
    -- Grows with each change of holder.
    epoch BIGINT NOT NULL,
    -- Names the step that the holder is in, and is 0 between steps.
    turn BIGINT NOT NULL,
    held_until BIGINT NOT NULL,
    -- Until then a command waits for it, and background work leaves it alone.
    wanted_until BIGINT NOT NULL
);

-- One row, in which each counts something that the other servers must hear of.
CREATE TABLE news (
    changes BIGINT NOT NULL,
    rotations BIGINT NOT NULL,
    flushes BIGINT NOT NULL,
    -- 1 from when a read meets damage until the merger looks for it.
    is_suspect BIGINT NOT NULL
);
INSERT INTO news VALUES (0, 0, 0, 0);
