-- name: AnnounceUpload :exec
INSERT INTO uploads (id, expires_at) VALUES ($1, now() + interval '30 seconds')
ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at;

-- name: EndUpload :exec
DELETE FROM uploads WHERE id = $1;
