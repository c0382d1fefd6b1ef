-- The tables of a backup, each after those that it refers to, with its columns
-- and those of them that a sequence fills. The queue, the record of migrations
-- and unlogged tables are left out.
WITH RECURSIVE kept AS (
    SELECT oid, relname FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
      AND relname NOT LIKE 'river\_%' AND relname <> 'goose_db_version'
), chains (oid, path) AS (
    SELECT oid, ARRAY[oid] FROM kept
    UNION
    SELECT k.conrelid, c.path || k.conrelid
    FROM chains c JOIN pg_constraint k ON k.contype = 'f' AND k.confrelid = c.oid AND k.conrelid <> ALL (c.path)
)
SELECT relname::text,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = kept.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = kept.oid AND attidentity <> '' AND NOT attisdropped)
FROM kept
ORDER BY (SELECT max(cardinality(path)) FROM chains WHERE chains.oid = kept.oid), relname;
