-- name: Authenticate :one
SELECT c.id AS credential_id, c.kind, c.scopes, u.id AS user_id, u.handle, u.role,
       (c.last_used_at IS NULL OR c.last_used_at < now() - interval '1 minute')::boolean AS stale,
       ARRAY(SELECT team_id FROM team_members WHERE user_id = u.id AND joined_at IS NOT NULL)::uuid[] AS teams,
       ARRAY(SELECT season_id FROM season_admins WHERE user_id = u.id)::uuid[] AS administers,
       ARRAY(SELECT season_id FROM participants WHERE user_id = u.id)::uuid[] AS participates
FROM credentials c JOIN users u ON u.id = c.user_id
WHERE c.hash = $1 AND c.kind IN ('session', 'token') AND c.expires_at > now() AND u.suspended_at IS NULL;

-- name: TouchCredential :exec
UPDATE credentials SET last_used_at = now() WHERE id = $1;

-- name: FindSeason :one
SELECT id, visibility FROM seasons WHERE game = $1 AND slug = $2;

-- name: Audit :exec
INSERT INTO audit_log (actor_id, action, season_id, target, detail) VALUES ($1, $2, $3, $4, $5);
