-- name: OwnerByHandle :one
SELECT id, handle, role FROM users WHERE lower(handle) = lower(@handle::text);

-- name: SignsInBy :one
SELECT EXISTS (SELECT FROM sign_in_methods WHERE user_id = @user_id AND provider = ANY (@providers::text[]));

-- name: Handle :one
SELECT handle FROM users WHERE id = $1;

-- The last admin can never be removed, so only a new server has none.
-- name: CreateFirstAdmin :exec
INSERT INTO users (handle, role)
SELECT @handle::text, 'admin' WHERE NOT EXISTS (SELECT FROM users WHERE role = 'admin')
ON CONFLICT (lower(handle)) DO NOTHING;

-- name: RecoverAdmin :exec
WITH secrets AS (DELETE FROM credentials c WHERE c.user_id = @id),
     providers AS (DELETE FROM identities i WHERE i.user_id = @id)
UPDATE users u SET role = 'admin', suspended_at = NULL, password_hash = '' WHERE u.id = @id;

-- Makes nothing, and returns no row, if the handle is taken.
-- name: CreateUser :one
INSERT INTO users (handle, role, display_name, password_hash, invited_to) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (lower(handle)) DO NOTHING
RETURNING *;

-- name: UserByHandle :one
SELECT * FROM users WHERE lower(handle) = lower(@handle::text) AND deleted_at IS NULL;

-- name: UserByID :one
SELECT * FROM users WHERE id = $1 AND deleted_at IS NULL;

-- name: LockUser :one
SELECT * FROM users WHERE id = $1 AND deleted_at IS NULL FOR NO KEY UPDATE;

-- name: DescribeUsers :many
SELECT u.id::text AS user_id, u.handle, u.display_name, u.role,
       ARRAY(SELECT provider FROM sign_in_methods m WHERE m.user_id = u.id ORDER BY 1)::text[] AS providers,
       ARRAY(SELECT t.handle FROM team_members m JOIN users t ON t.id = m.team_id
             WHERE m.user_id = u.id AND m.joined_at IS NOT NULL ORDER BY 1)::text[] AS teams,
       ARRAY(SELECT s.game || '/' || s.slug FROM season_admins a JOIN seasons s ON s.id = a.season_id
             WHERE a.user_id = u.id ORDER BY 1)::text[] AS administers,
       (u.suspended_at IS NOT NULL)::boolean AS suspended, u.created_at
FROM users u WHERE u.id = ANY (@ids::uuid[]) ORDER BY lower(u.handle);

-- name: SearchUsers :many
SELECT id FROM users
WHERE role IN ('competitor', 'admin') AND deleted_at IS NULL AND lower(handle) > lower(@after::text)
  AND strpos(lower(handle || ' ' || display_name), lower(@search::text)) > 0
ORDER BY lower(handle) LIMIT @most;

-- name: SetDisplayName :exec
UPDATE users SET display_name = $2 WHERE id = $1;

-- name: SetPassword :exec
UPDATE users SET password_hash = $2 WHERE id = $1;

-- name: SetStanding :exec
UPDATE users SET role = @role, suspended_at = CASE WHEN @suspended::boolean THEN coalesce(suspended_at, now()) END
WHERE id = @id;

-- The lock keeps two admins from demoting each other at once.
-- name: LockAdmins :many
SELECT id FROM users WHERE role = 'admin' AND suspended_at IS NULL ORDER BY id FOR NO KEY UPDATE;

-- The ladder's clock withdraws the retired models' versions. A season's list keeps
-- the organiser's own id for them, which a grade may need.
-- name: EraseUser :exec
WITH secrets AS (DELETE FROM credentials c WHERE c.user_id = @id),
     links AS (DELETE FROM identities i WHERE i.user_id = @id),
     teams AS (DELETE FROM team_members m WHERE m.user_id = @id),
     powers AS (DELETE FROM season_admins a WHERE a.user_id = @id),
     lists AS (UPDATE participants p SET name = '', listed_handle = '', login_hash = '' WHERE p.user_id = @id),
     removals AS (DELETE FROM removed_participants r WHERE r.user_id = @id),
     entries AS (UPDATE models SET retired_at = now() WHERE owner_id = @id AND retired_at IS NULL),
     lines AS (UPDATE audit_log SET target = @blank::text WHERE target = @handle::text AND action ~ '^(user|token|participant|season_admin)\.')
UPDATE users u SET handle = @blank::text, role = 'competitor', display_name = '', password_hash = '', deleted_at = now()
WHERE u.id = @id;

-- name: IdentityUser :one
SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2;

-- name: LinkIdentity :exec
INSERT INTO identities (issuer, subject, provider, user_id) VALUES ($1, $2, $3, $4);
