-- name: DeleteLapsedUploads :exec
DELETE FROM uploads WHERE expires_at < now();

-- name: UploadUnderWay :one
SELECT EXISTS (SELECT FROM uploads WHERE started_at < @begun_before AND expires_at > now());

-- name: AnnounceUpload :exec
INSERT INTO uploads (id, expires_at) VALUES ($1, now() + interval '30 seconds')
ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at;

-- name: EndUpload :exec
DELETE FROM uploads WHERE id = $1;
