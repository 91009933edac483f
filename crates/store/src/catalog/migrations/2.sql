-- The format that a segment's rows are in. Those of format 1 are settled again when the store is opened.
ALTER TABLE segments ADD COLUMN format BIGINT NOT NULL DEFAULT 1;
ALTER TABLE findings ADD COLUMN format BIGINT NOT NULL DEFAULT 1;

-- The traces of erased users. An exporter may send a part of one again, and that part need not name the user.
CREATE TABLE erased (
    project BIGINT NOT NULL,
    id_high BIGINT NOT NULL,
    id_low BIGINT NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (project, id_high, id_low)
);
