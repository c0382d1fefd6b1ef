-- Only internal/blobs calls these.

-- name: Artifact :one
SELECT body FROM artifacts WHERE digest = $1;

-- Bodies are kept uncompressed, so a part costs only its own size.
-- name: ArtifactPart :one
SELECT octet_length(body)::bigint AS size, substr(body, sqlc.arg(skipped)::integer + 1, sqlc.arg(most)::integer)::bytea AS part
FROM artifacts WHERE digest = @digest;

-- Holds off the collector, and tells whether the body still has its digest.
-- name: TouchArtifact :one
UPDATE artifacts SET stored_at = now() WHERE digest = $1
RETURNING (digest = 'sha256:' || encode(sha256(body), 'hex'))::boolean AS intact;

-- name: MendArtifact :exec
UPDATE artifacts SET body = $2 WHERE digest = $1;

-- Locking a row tests its age again, so a file that was touched meanwhile stays.
-- name: DeleteUnnamedArtifacts :execrows
DELETE FROM artifacts WHERE digest = ANY (ARRAY(
    SELECT a.digest FROM artifacts a
    WHERE a.stored_at < now() - interval '1 hour' AND a.digest <> ALL (@pinned::text[])
      AND NOT EXISTS (SELECT FROM versions v WHERE v.kept_weights = a.digest)
      AND NOT EXISTS (SELECT FROM versions v WHERE v.kept_manifest = a.digest)
      AND NOT EXISTS (SELECT FROM cartridges c WHERE c.archive_digest = a.digest)
      AND NOT EXISTS (SELECT FROM arcade_releases l WHERE l.bundle_digest = a.digest)
    LIMIT 16 FOR UPDATE SKIP LOCKED));
