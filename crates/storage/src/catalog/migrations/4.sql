-- Each is 0 for never.
ALTER TABLE api_keys ADD COLUMN expires BIGINT NOT NULL DEFAULT 0;
ALTER TABLE api_keys ADD COLUMN last_used BIGINT NOT NULL DEFAULT 0;

-- The row of someone who has been removed keeps only its id, so that a server never falls open again.
CREATE TABLE accounts (
    id TEXT NOT NULL PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    -- One of these is empty: an Argon2 hash, and the identity provider's issuer and subject.
    argon2 TEXT NOT NULL,
    subject TEXT NOT NULL,
    signed_in BIGINT NOT NULL
);
CREATE UNIQUE INDEX accounts_by_subject ON accounts (subject) WHERE subject != '';

CREATE TABLE memberships (
    account TEXT NOT NULL,
    project BIGINT NOT NULL,
    role TEXT NOT NULL,
    tenant TEXT NOT NULL,
    -- 1 if groups at the identity provider give it.
    by_groups BIGINT NOT NULL,
    PRIMARY KEY (account, project)
);

CREATE TABLE invitations (
    hash TEXT NOT NULL PRIMARY KEY,
    id TEXT NOT NULL,
    project BIGINT NOT NULL,
    -- Empty for the first admin.
    email TEXT NOT NULL,
    who TEXT NOT NULL,
    expires BIGINT NOT NULL,
    -- JSON: all of it.
    body TEXT NOT NULL
);

CREATE TABLE browser_sessions (
    hash TEXT NOT NULL PRIMARY KEY,
    id TEXT NOT NULL,
    -- One of these is empty.
    account TEXT NOT NULL,
    key_hash TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

-- Tries of a password that have not succeeded, for each account and each client's address.
CREATE TABLE attempts (
    name TEXT NOT NULL PRIMARY KEY,
    tries BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE queues (
    project BIGINT NOT NULL,
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    time BIGINT NOT NULL,
    who TEXT NOT NULL,
    -- Its sample has been drawn from the traces that were settled before this number, and arrived between these times.
    drawn_seq BIGINT NOT NULL,
    drawn_from BIGINT NOT NULL,
    drawn_until BIGINT NOT NULL,
    -- Its settings.
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    UNIQUE (project, name)
);

-- It has no text: that is read from the trace or the experiments when it is shown.
CREATE TABLE queue_items (
    project BIGINT NOT NULL,
    queue TEXT NOT NULL,
    id TEXT NOT NULL,
    -- Items are given out in this order, which is random.
    place BIGINT NOT NULL,
    added BIGINT NOT NULL,
    -- 1 if the queue's sample drew it.
    is_drawn BIGINT NOT NULL,
    -- A trace, or else the other three: a dataset's item, and as JSON the experiments that answered it.
    trace TEXT NOT NULL,
    dataset TEXT NOT NULL,
    item TEXT NOT NULL,
    pair TEXT NOT NULL,
    PRIMARY KEY (queue, id)
);
CREATE INDEX queue_items_in_order ON queue_items (queue, place);

-- An item has a seat for each of its reviewers. The two keys are what keeps it from being given twice.
CREATE TABLE reviews (
    queue TEXT NOT NULL,
    item TEXT NOT NULL,
    seat BIGINT NOT NULL,
    reviewer TEXT NOT NULL,
    reserved_until BIGINT NOT NULL,
    -- When the review came, or 0.
    time BIGINT NOT NULL,
    -- JSON: as they stand, and as they were first given, before the judge's score was shown.
    marks TEXT NOT NULL,
    blind_marks TEXT NOT NULL,
    PRIMARY KEY (queue, item, seat),
    UNIQUE (queue, item, reviewer),
    FOREIGN KEY (queue, item) REFERENCES queue_items (queue, id) ON DELETE CASCADE
);

CREATE TABLE review_skips (
    queue TEXT NOT NULL,
    item TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    PRIMARY KEY (queue, item, reviewer),
    FOREIGN KEY (queue, item) REFERENCES queue_items (queue, id) ON DELETE CASCADE
);

CREATE TABLE comments (
    project BIGINT NOT NULL,
    id TEXT NOT NULL PRIMARY KEY,
    trace TEXT NOT NULL,
    -- Each may be empty: the span that it is about, and the tenant that its author is bound to.
    span TEXT NOT NULL,
    tenant TEXT NOT NULL,
    time BIGINT NOT NULL,
    author TEXT NOT NULL,
    is_correction BIGINT NOT NULL,
    -- Encrypted with the trace's key. The row lasts as long as the trace's text.
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    arrived BIGINT NOT NULL,
    text_until BIGINT NOT NULL
);
CREATE INDEX comments_by_trace ON comments (project, trace);
