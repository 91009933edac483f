-- The format that a segment's rows are in. Those of format 1 are settled again when the store is opened.
ALTER TABLE segments ADD COLUMN format BIGINT NOT NULL DEFAULT 1;
ALTER TABLE findings ADD COLUMN format BIGINT NOT NULL DEFAULT 1;

-- How many of a segment's traces are parts of long traces.
ALTER TABLE segments ADD COLUMN parts BIGINT NOT NULL DEFAULT 0;

-- The traces of erased users. An exporter may send a part of one again, and that part need not name the user.
CREATE TABLE erased (
    project BIGINT NOT NULL,
    id_high BIGINT NOT NULL,
    id_low BIGINT NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (project, id_high, id_low)
);


-- Long work that outlasts a crash, and that any server may go on with.
CREATE TABLE jobs (
    project BIGINT NOT NULL,
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    who TEXT NOT NULL,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    done BIGINT NOT NULL,
    total BIGINT NOT NULL,
    -- Why it is waiting, or empty.
    note TEXT NOT NULL,
    -- Encrypted JSON: all that is needed to go on. It is empty once the job has ended.
    checkpoint TEXT NOT NULL
);

-- What a proof has of a trace's text: the answer to each call that it made, and a template's changed words.
CREATE TABLE replays (
    project BIGINT NOT NULL,
    proof TEXT NOT NULL,
    id TEXT NOT NULL,
    trace TEXT NOT NULL,
    -- Another trace whose documents the call was given, or empty.
    donor TEXT NOT NULL,
    -- JSON with no text, such as a call's cost.
    facts TEXT NOT NULL,
    -- Sealed with the trace's key. The row lasts as long as the trace's text.
    text TEXT NOT NULL,
    text_key BIGINT NOT NULL,
    arrived BIGINT NOT NULL,
    text_until BIGINT NOT NULL,
    PRIMARY KEY (project, proof, id)
);

-- What replays have taken of a day's budget, and how much of that was for proofs that alerts started.
CREATE TABLE replay_spending (
    project BIGINT NOT NULL,
    day BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    picodollars BIGINT NOT NULL,
    alert_picodollars BIGINT NOT NULL,
    PRIMARY KEY (project, day)
);
