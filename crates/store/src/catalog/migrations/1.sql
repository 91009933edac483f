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
    bytes BIGINT NOT NULL,
    -- By the spans' clocks.
    earliest BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    -- By ours.
    first_arrival BIGINT NOT NULL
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
