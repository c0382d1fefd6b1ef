-- Only internal/blobs calls these.

-- name: Artifacts :many
SELECT digest, body FROM artifacts WHERE digest = ANY (@digests::text[]);

-- Bodies are kept uncompressed, so a part costs only its own size.
-- name: ArtifactPart :one
SELECT octet_length(body)::bigint AS size, substr(body, sqlc.arg(skipped)::integer + 1, sqlc.arg(most)::integer)::bytea AS part
FROM artifacts WHERE digest = @digest;

-- Holds off the collector, and tells whether each body still has its digest. Rows
-- are locked in order, so that two uploads which share files cannot deadlock.
-- name: TouchArtifacts :many
UPDATE artifacts SET stored_at = now()
WHERE digest = ANY (ARRAY(SELECT a.digest FROM artifacts a WHERE a.digest = ANY (@digests::text[]) ORDER BY a.digest FOR NO KEY UPDATE))
RETURNING digest, (digest = 'sha256:' || encode(sha256(body), 'hex'))::boolean AS intact;

-- name: InsertArtifacts :exec
INSERT INTO artifacts (digest, body)
SELECT f.digest, f.body FROM (SELECT unnest(@digests::text[]) AS digest, unnest(@bodies::bytea[]) AS body) AS f
ORDER BY f.digest ON CONFLICT DO NOTHING;

-- name: MendArtifact :exec
UPDATE artifacts SET body = $2 WHERE digest = $1;

-- Deletes the next few after a digest. Locking a row tests its age again, so a file that was touched meanwhile stays.
-- name: DeleteUnnamedArtifacts :one
WITH deleted AS (
    DELETE FROM artifacts WHERE digest = ANY (ARRAY(
        SELECT a.digest FROM artifacts a
        WHERE a.digest > @after::text AND a.stored_at < now() - interval '1 hour' AND a.digest <> ALL (@pinned::text[])
          AND NOT EXISTS (SELECT FROM version_files f WHERE f.digest = a.digest)
          AND NOT EXISTS (SELECT FROM runtimes r WHERE r.digest = a.digest AND r.status <> 'refused')
          AND NOT EXISTS (SELECT FROM cartridges c WHERE c.archive_digest = a.digest)
          AND NOT EXISTS (SELECT FROM arcade_releases l WHERE l.bundle_digest = a.digest)
        ORDER BY a.digest LIMIT 16 FOR UPDATE SKIP LOCKED))
    RETURNING digest
)
SELECT coalesce(max(digest), '')::text AS last FROM deleted;
