-- In each of these tables, `text` is JSON that is encrypted with the key `text_key`.

CREATE TABLE prompts (
    project BIGINT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    time BIGINT NOT NULL,
    who TEXT NOT NULL,
    model TEXT NOT NULL,
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    PRIMARY KEY (project, name, version)
);

-- Each move of a prompt's label. The one with the greatest number holds.
CREATE TABLE label_moves (
    project BIGINT NOT NULL,
    prompt TEXT NOT NULL,
    label TEXT NOT NULL,
    number BIGINT NOT NULL,
    -- JSON: where it went, when, and who moved it.
    body TEXT NOT NULL,
    PRIMARY KEY (project, prompt, label, number)
);

CREATE TABLE datasets (
    project BIGINT NOT NULL,
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    -- 1 if an application's key may read the items that came from traces.
    is_shared BIGINT NOT NULL,
    -- Its description and metadata, or empty.
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    UNIQUE (project, name)
);

CREATE TABLE dataset_versions (
    dataset TEXT NOT NULL,
    version BIGINT NOT NULL,
    -- JSON: when, who, and how many items came, changed and went.
    body TEXT NOT NULL,
    PRIMARY KEY (dataset, version)
);

-- An item as it was from one version of its dataset, and before another. An edit adds a row.
CREATE TABLE items (
    project BIGINT NOT NULL,
    dataset TEXT NOT NULL,
    id TEXT NOT NULL,
    from_version BIGINT NOT NULL,
    to_version BIGINT NOT NULL,
    -- Its place in the dataset, which an edit keeps.
    place BIGINT NOT NULL,
    -- These three are empty if it has none.
    split TEXT NOT NULL,
    trace TEXT NOT NULL,
    span TEXT NOT NULL,
    -- Keyed hashes of the tenants and users whose erasure removes it, each with a space on both sides.
    subjects TEXT NOT NULL,
    -- A keyed hash of its text and split, which tells an edit from a repeat.
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    PRIMARY KEY (dataset, id, from_version)
);

-- Counting and paging read only this.
CREATE INDEX items_in_order ON items (dataset, place, from_version, to_version, split, trace);

CREATE TABLE experiments (
    project BIGINT NOT NULL,
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    time BIGINT NOT NULL,
    dataset TEXT NOT NULL,
    -- JSON: what it runs on, and how far it has got.
    body TEXT NOT NULL,
    -- JSON: its runs in sum, or empty if they have changed since.
    totals TEXT NOT NULL,
    -- Its prompt and its evaluators.
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    -- Where its runs are read from traces: until when those may still be changing. Otherwise 0.
    gather_until BIGINT NOT NULL
);

-- One try of one item. Its text is under its item's key, and it goes when its item does.
CREATE TABLE runs (
    project BIGINT NOT NULL,
    experiment TEXT NOT NULL,
    item TEXT NOT NULL,
    repetition BIGINT NOT NULL,
    dataset TEXT NOT NULL,
    item_version BIGINT NOT NULL,
    place BIGINT NOT NULL,
    -- The trace that the user's own function made, or empty.
    trace TEXT NOT NULL,
    -- JSON with no text: its scores, cost and latency.
    facts TEXT NOT NULL,
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    PRIMARY KEY (experiment, item, repetition)
);

CREATE INDEX runs_by_item ON runs (dataset, item);
CREATE INDEX runs_by_trace ON runs (trace);

-- What a client has sent before the thing that it belongs to, and notes of where uploads went.
CREATE TABLE held (
    project BIGINT NOT NULL,
    -- Keyed hashes: of what it waits for, and of what tells it from others that wait for the same.
    name TEXT NOT NULL,
    part TEXT NOT NULL,
    expires BIGINT NOT NULL,
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    PRIMARY KEY (project, name, part)
);
