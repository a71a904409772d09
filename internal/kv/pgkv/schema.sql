-- Version 1 of the tables. A later version must keep voxeldb_acquire, so that this one
-- learns that it is too old. The functions rely on the settings in statement.go.
CREATE TABLE voxeldb_version (version integer NOT NULL);
INSERT INTO voxeldb_version VALUES (1);

CREATE TABLE voxeldb_worlds (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text COLLATE "C" NOT NULL UNIQUE,
    batches     bigint NOT NULL DEFAULT 0, -- how many have been applied; at 0 the world does not exist yet, and below 0 it is hidden
    token       bigint NOT NULL DEFAULT 0, -- of the last writer; 0 once it has closed
    holder      text NOT NULL DEFAULT '',
    lease_until timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 50); -- every batch updates its world's row, which should stay in its page

CREATE TABLE voxeldb_data (
    world  bigint NOT NULL,
    bucket text COLLATE "C" NOT NULL,
    key    bytea NOT NULL,
    value  bytea NOT NULL,
    PRIMARY KEY (world, bucket, key)
);
ALTER TABLE voxeldb_data ALTER value SET STORAGE EXTERNAL; -- values are compressed already

-- Takes a world's lease if it is free, and returns its row as it is then.
CREATE FUNCTION voxeldb_acquire(world_name text, may_create boolean, new_token bigint, new_holder text, lease_us bigint)
RETURNS TABLE (version integer, id bigint, batches bigint, token bigint, holder text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
    IF may_create AND NOT EXISTS (SELECT FROM voxeldb_worlds WHERE name = world_name) THEN
        INSERT INTO voxeldb_worlds (name) VALUES (world_name) ON CONFLICT DO NOTHING;
    END IF;
    UPDATE voxeldb_worlds
    SET token = new_token, holder = new_holder, lease_until = clock_timestamp() + lease_us * interval '1 microsecond'
    WHERE name = world_name AND (may_create OR batches > 0) AND lease_until < clock_timestamp()
        AND (SELECT version FROM voxeldb_version) = 1;
    RETURN QUERY SELECT v.version, coalesce(w.id, 0), coalesce(w.batches, 0), coalesce(w.token, 0), coalesce(w.holder, '')
        FROM voxeldb_version v LEFT JOIN voxeldb_worlds w ON w.name = world_name;
END $$;

-- Applies the batch with a number, unless the writer has been deposed or the batch is not
-- the next. It returns the world's row as it is then. It is safe to repeat.
CREATE FUNCTION voxeldb_apply(world_id bigint, own_token bigint, batch bigint, lease_us bigint,
    buckets text[], keys bytea[], vals bytea[], ends bytea[])
RETURNS TABLE (token bigint, batches bigint)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    w  voxeldb_worlds;
    op record;
BEGIN
    SELECT * INTO w FROM voxeldb_worlds WHERE id = world_id FOR NO KEY UPDATE;
    IF w.token = own_token AND w.batches = batch - 1 THEN
        FOR op IN SELECT * FROM unnest(buckets, keys, vals, ends) AS ops (bucket, key, value, stop) LOOP
            IF op.stop IS NOT NULL THEN
                DELETE FROM voxeldb_data WHERE world = world_id AND bucket = op.bucket AND key >= op.key AND key < op.stop;
            ELSIF op.value IS NULL THEN
                DELETE FROM voxeldb_data WHERE world = world_id AND bucket = op.bucket AND key = op.key;
            ELSE
                INSERT INTO voxeldb_data VALUES (world_id, op.bucket, op.key, op.value)
                ON CONFLICT (world, bucket, key) DO UPDATE SET value = excluded.value;
            END IF;
        END LOOP;
        w.batches := batch;
    END IF;
    -- A repeated batch writes too, so that its answer waits for a synchronous standby.
    IF w.token = own_token AND w.batches = batch THEN
        UPDATE voxeldb_worlds SET batches = batch, lease_until = clock_timestamp() + lease_us * interval '1 microsecond'
        WHERE id = world_id;
    END IF;
    RETURN QUERY SELECT coalesce(w.token, 0), coalesce(w.batches, 0);
END $$;
