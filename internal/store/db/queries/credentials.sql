-- name: CreateCredential :one
INSERT INTO credentials (hash, user_id, kind, name, scopes, season_id, reach, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, now() + make_interval(days => sqlc.arg(days)))
RETURNING *;

-- name: Credentials :many
SELECT * FROM credentials WHERE user_id = $1 AND kind = $2 AND expires_at > now() ORDER BY created_at DESC;

-- name: CredentialByHash :one
SELECT sqlc.embed(c), u.handle FROM credentials c JOIN users u ON u.id = c.user_id
WHERE c.hash = $1 AND c.kind = ANY (@kinds::text[]) AND c.expires_at > now() AND u.suspended_at IS NULL;

-- name: Revoke :one
DELETE FROM credentials WHERE id = $1 AND user_id = $2 AND kind = ANY (@kinds::text[]) RETURNING name;

-- name: RevokeAll :exec
DELETE FROM credentials WHERE user_id = $1 AND kind = ANY (@kinds::text[]) AND id <> @keep;

-- name: KeepNewest :exec
DELETE FROM credentials WHERE id IN (
    SELECT c.id FROM credentials c WHERE c.user_id = $1 AND c.kind = $2 ORDER BY c.expires_at > now() DESC, c.created_at DESC OFFSET @most);

-- name: CountAttempt :one
INSERT INTO attempts AS a (key, count, resets_at) VALUES ($1, 1, now() + make_interval(mins => sqlc.arg(minutes)))
ON CONFLICT (key) DO UPDATE
SET count = CASE WHEN a.resets_at > now() THEN a.count + 1 ELSE 1 END,
    resets_at = CASE WHEN a.resets_at > now() THEN a.resets_at ELSE excluded.resets_at END
RETURNING count, resets_at;

-- name: ForgetAttempts :exec
DELETE FROM attempts WHERE key = ANY (@keys::text[]);

-- name: SweepCredentials :exec
WITH old AS (DELETE FROM attempts WHERE resets_at < now())
DELETE FROM credentials WHERE expires_at < now();

-- An access key may be that of an actor who has no account.
-- name: Authenticate :one
SELECT c.id AS credential_id, c.kind, c.scopes, coalesce(c.actor, '')::text AS actor,
       c.user_id, coalesce(u.handle, '')::text AS handle, coalesce(u.role = 'admin', false)::boolean AS admin,
       (c.last_used_at IS NULL OR c.last_used_at < now() - interval '1 minute')::boolean AS stale,
       ARRAY(SELECT team_id FROM team_members WHERE user_id = u.id AND joined_at IS NOT NULL)::uuid[] AS teams,
       ARRAY(SELECT season_id FROM season_admins WHERE user_id = u.id)::uuid[] AS administers,
       ARRAY(SELECT season_id FROM participants WHERE user_id = u.id)::uuid[] AS participates
FROM credentials c LEFT JOIN users u ON u.id = c.user_id
WHERE c.hash = $1 AND c.kind IN ('session', 'token', 'access_key') AND c.expires_at > now() AND u.suspended_at IS NULL;

-- name: TouchCredential :exec
UPDATE credentials SET last_used_at = now() WHERE id = $1;
