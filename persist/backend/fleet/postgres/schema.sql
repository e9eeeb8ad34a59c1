CREATE SCHEMA IF NOT EXISTS moud;

CREATE TABLE moud.format (version integer NOT NULL);
INSERT INTO moud.format VALUES (1);

-- Names, keys and values are bytea: text refuses some bytes and sorts by locale,
-- and jsonb changes numbers. The spare room lets an update stay on its page.
CREATE TABLE moud.rows (
    game    text COLLATE "C" NOT NULL,
    kind    smallint NOT NULL,
    space   bytea NOT NULL,
    key     bytea NOT NULL,
    rev     bigint NOT NULL,
    score   float8 NOT NULL,
    schema  integer NOT NULL,
    expires timestamptz,
    value   bytea,
    PRIMARY KEY (game, kind, space, key)
) WITH (fillfactor = 70);
ALTER TABLE moud.rows ALTER value SET STORAGE EXTERNAL; -- large values arrive compressed
CREATE INDEX ON moud.rows (game, expires) WHERE expires IS NOT NULL;

-- Each transaction takes one number, and its batches take the ones that follow.
CREATE SEQUENCE moud.revisions INCREMENT 256 START 256;

-- Which scores changed lately, for servers to bring their ranks up to date.
CREATE TABLE moud.score_log (
    game  text COLLATE "C" NOT NULL,
    kind  smallint NOT NULL,
    space bytea NOT NULL,
    keys  bytea[] NOT NULL,
    txid  bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    at    timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON moud.score_log (game, kind, space, txid);
CREATE INDEX ON moud.score_log (at);

-- The last operation of each writer and its answer, in case that was lost.
CREATE TABLE moud.writers (
    writer    text COLLATE "C" PRIMARY KEY,
    operation bigint NOT NULL,
    at        timestamptz NOT NULL,
    rev       bigint,
    conflicts integer[],
    overflows integer[],
    scores    float8[]
) WITH (fillfactor = 50);

-- apply commits a group of batches in one statement, so that a server that is
-- paused or cut off never holds a lock. The arrays from _batch on hold one
-- element for each write. It answers with the revision of batch 0, the batches
-- that failed, and the score of each write.
CREATE FUNCTION moud.apply(
    _game text, _writer text, _operation bigint, _locks bigint[], _exclusive boolean[],
    _batch integer[], _kind smallint[], _space bytea[], _key bytea[], _op smallint[],
    _expect bigint[], _value bytea[], _score float8[], _schema integer[], _ttl bigint[],
    OUT _rev bigint, OUT _conflicts integer[], OUT _overflows integer[], OUT _scores float8[])
LANGUAGE plpgsql
-- Plans are kept, so they must suit a large table even if made for an empty one.
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET lock_timeout = '2s'
AS $$
DECLARE
    op_delete CONSTANT smallint := 1;
    op_check  CONSTANT smallint := 2;
    op_add    CONSTANT smallint := 3;
    op_max    CONSTANT smallint := 4;
    op_min    CONSTANT smallint := 5;
    done   bigint;
    moment timestamptz;
    failed integer[];
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE 'default_transaction_isolation must be read committed for this role';
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;

    -- Advisory locks, unlike row locks, also hold rows that do not exist.
    PERFORM CASE WHEN exclusive THEN pg_advisory_xact_lock(id) ELSE pg_advisory_xact_lock_shared(id) END
    FROM unnest(_locks, _exclusive) AS l(id, exclusive);

    SELECT operation, rev, conflicts, overflows, scores INTO done, _rev, _conflicts, _overflows, _scores
    FROM moud.writers WHERE writer = _writer;
    IF done >= _operation THEN
        RETURN;
    END IF;

    moment := clock_timestamp();
    SELECT array_agg(w.batch) FILTER (WHERE w.expect NOT IN (-1, coalesce(r.rev, 0))),
           array_agg(w.batch) FILTER (WHERE o.overflows),
           array_agg(CASE WHEN o.overflows THEN 0
                          WHEN w.op = op_add THEN coalesce(r.score + w.score, w.score)
                          WHEN w.op = op_max THEN greatest(r.score, w.score)
                          WHEN w.op = op_min THEN least(r.score, w.score)
                          ELSE w.score END ORDER BY w.n),
           array_agg(CASE WHEN w.schema < 0 THEN coalesce(r.schema, 0) ELSE w.schema END ORDER BY w.n)
    INTO _conflicts, _overflows, _scores, _schema
    FROM unnest(_batch, _kind, _space, _key, _op, _expect, _score, _schema)
         WITH ORDINALITY AS w(batch, kind, space, key, op, expect, score, schema, n)
    LEFT JOIN LATERAL (
        SELECT rev, score, schema FROM moud.rows
        WHERE game = _game AND kind = w.kind AND space = w.space AND key = w.key
          AND coalesce(expires > moment, true)
        LIMIT 1) r ON true,
    -- An overflow would fail the whole group, so the halves are added first.
    LATERAL (SELECT CASE WHEN w.op = op_add AND abs(r.score) > 1 AND abs(w.score) > 1
                         THEN abs(r.score / 2 + w.score / 2) > 8.988465674311579e307 END) o(overflows);
    failed := coalesce(_conflicts || _overflows, '{}');
    _rev := CASE WHEN _batch IS NULL THEN 0 ELSE nextval('moud.revisions') END;

    INSERT INTO moud.rows
    SELECT _game, kind, space, key, _rev + batch, score, schema, moment + nullif(ttl, 0) * interval '1 microsecond', value
    FROM unnest(_batch, _kind, _space, _key, _op, _value, _scores, _schema, _ttl)
         AS w(batch, kind, space, key, op, value, score, schema, ttl)
    WHERE op NOT IN (op_delete, op_check) AND batch <> ALL (failed)
    ON CONFLICT (game, kind, space, key) DO UPDATE
    SET rev = excluded.rev, score = excluded.score, schema = excluded.schema,
        expires = excluded.expires, value = excluded.value;

    IF op_delete = ANY (_op) THEN
        -- The sweeper takes no advisory locks, and only it can remove a row meanwhile.
        DELETE FROM moud.rows WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM moud.rows WHERE game = _game AND kind = w.kind AND space = w.space AND key = w.key)
            FROM unnest(_batch, _kind, _space, _key, _op) AS w(batch, kind, space, key, op)
            WHERE op = op_delete AND batch <> ALL (failed)));
    END IF;

    IF _kind && '{2, 3}' THEN -- the scored kinds
        INSERT INTO moud.score_log (game, kind, space, keys)
        SELECT _game, kind, space, array_agg(key)
        FROM unnest(_batch, _kind, _space, _key, _op) AS w(batch, kind, space, key, op)
        WHERE kind IN (2, 3) AND op <> op_check AND batch <> ALL (failed)
        GROUP BY kind, space;
    ELSE
        _scores := NULL;
    END IF;

    INSERT INTO moud.writers VALUES (_writer, _operation, moment, _rev, _conflicts, _overflows, _scores)
    ON CONFLICT (writer) DO UPDATE
    SET operation = excluded.operation, at = excluded.at, rev = excluded.rev,
        conflicts = excluded.conflicts, overflows = excluded.overflows, scores = excluded.scores;
END $$;

-- read returns the rows that exist among the given ones, with the index of each
-- in the arrays, from 1.
CREATE FUNCTION moud.read(_game text, _kind smallint[], _space bytea[], _key bytea[])
RETURNS TABLE (_n bigint, _value bytea, _score float8, _schema integer, _rev bigint)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
    SELECT w.n, r.* FROM unnest(_kind, _space, _key) WITH ORDINALITY AS w(kind, space, key, n),
    LATERAL (
        SELECT value, score, schema, rev FROM moud.rows
        WHERE game = _game AND kind = w.kind AND space = w.space AND key = w.key
          AND coalesce(expires > statement_timestamp(), true)
        LIMIT 1) r;
END $$;

-- score_cursor returns the present position in a space's log. Transactions commit out
-- of the order of their ids, so it is the last id in the log and the ids still running.
-- Ids beyond this cluster's newest were restored from another cluster, and are ignored.
CREATE FUNCTION moud.score_cursor(_game text, _kind smallint, _space bytea,
    OUT _last bigint, OUT _pending bigint[], OUT _time timestamptz)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
BEGIN
    SELECT coalesce((SELECT txid FROM moud.score_log
                     WHERE game = _game AND kind = _kind AND space = _space
                       AND txid < pg_snapshot_xmax(pg_current_snapshot())::text::bigint
                     ORDER BY txid DESC LIMIT 1), 0),
           ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint),
           statement_timestamp()
    INTO _last, _pending, _time;
END $$;

-- score_changes returns the scores that have changed since a cursor. A removed
-- one has the revision 0.
CREATE FUNCTION moud.score_changes(_game text, _kind smallint, _space bytea, _last bigint, _pending bigint[])
RETURNS TABLE (_key bytea, _score float8, _rev bigint)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
    SELECT changed, coalesce(r.score, 0), coalesce(r.rev, 0)
    FROM (SELECT unnest(keys) FROM moud.score_log WHERE game = _game AND kind = _kind AND space = _space AND txid > _last
          UNION
          SELECT unnest(l.keys) FROM unnest(_pending) AS running, LATERAL (
              SELECT keys FROM moud.score_log WHERE game = _game AND kind = _kind AND space = _space AND txid = running
              OFFSET 0) l
    ) AS log(changed)
    LEFT JOIN LATERAL (
        SELECT score, rev FROM moud.rows WHERE game = _game AND kind = _kind AND space = _space AND key = changed
        LIMIT 1) r ON true;
END $$;
