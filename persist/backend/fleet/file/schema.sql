-- Times are microseconds since 1970, on the clock of the machine that all servers share.
CREATE TABLE rows (
    game    TEXT NOT NULL,
    kind    INTEGER NOT NULL,
    space   BLOB NOT NULL,
    key     BLOB NOT NULL,
    rev     INTEGER NOT NULL,
    score   REAL NOT NULL,
    schema  INTEGER NOT NULL,
    expires INTEGER,
    value   BLOB
);
CREATE UNIQUE INDEX rows_by_key ON rows (game, kind, space, key);
CREATE INDEX rows_by_expiry ON rows (expires) WHERE expires IS NOT NULL;

CREATE TABLE revisions (next INTEGER NOT NULL);
INSERT INTO revisions VALUES (1);

-- Which scores changed lately, for servers to bring their ranks up to date.
CREATE TABLE score_log (
    game  TEXT NOT NULL,
    kind  INTEGER NOT NULL,
    space BLOB NOT NULL,
    rev   INTEGER NOT NULL,
    key   BLOB NOT NULL,
    at    INTEGER NOT NULL
);
CREATE INDEX score_log_by_rev ON score_log (game, kind, space, rev);
CREATE INDEX score_log_by_time ON score_log (at);

CREATE TABLE notices (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    game    TEXT NOT NULL,
    topic   BLOB NOT NULL,
    payload BLOB,
    at      INTEGER NOT NULL
);
