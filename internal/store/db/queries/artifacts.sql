-- A bundle that is uploaded again also mends a damaged copy.
-- name: ReplaceArtifact :exec
INSERT INTO artifacts (digest, body) VALUES ($1, $2)
ON CONFLICT (digest) DO UPDATE
SET stored_at = now(), body = CASE WHEN artifacts.body = excluded.body THEN artifacts.body ELSE excluded.body END;

-- name: Artifact :one
SELECT body FROM artifacts WHERE digest = $1;

-- Holds off the collector. No row means that the file is not stored.
-- name: TouchArtifact :execrows
UPDATE artifacts SET stored_at = now() WHERE digest = $1;

-- Both tables keep their bodies uncompressed, so a part costs only its own size.
-- name: ArtifactPart :one
SELECT octet_length(body)::bigint AS size, substr(body, sqlc.arg(skipped)::integer + 1, sqlc.arg(most)::integer)::bytea AS part FROM artifacts WHERE digest = @digest;

-- name: PutArtifact :exec
-- A file that is stored already is kept from the collector for another hour.
INSERT INTO artifacts (digest, body) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET stored_at = now();
