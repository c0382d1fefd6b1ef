-- The last admin can never be removed, so only a new server has none.
-- name: CreateFirstAdmin :exec
INSERT INTO users (handle, role)
SELECT @handle::text, 'admin' WHERE NOT EXISTS (SELECT FROM users WHERE role = 'admin')
ON CONFLICT (lower(handle)) DO NOTHING;

-- name: RecoverAdmin :exec
WITH secrets AS (DELETE FROM credentials c WHERE c.user_id = @id),
     providers AS (DELETE FROM identities i WHERE i.user_id = @id)
UPDATE users u SET role = 'admin', suspended_at = NULL, password_hash = '' WHERE u.id = @id;
