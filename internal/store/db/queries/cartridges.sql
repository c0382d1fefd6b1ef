-- name: Games :many
SELECT sqlc.embed(g), c.manifest FROM games g
JOIN cartridges c ON c.engine_digest = g.active_engine_digest AND c.status = 'accepted'
WHERE @slug::text IN ('', g.slug)
ORDER BY g.created_at;

-- name: Game :one
SELECT * FROM games WHERE slug = $1;

-- name: ActivateEngine :exec
INSERT INTO games (slug, name, active_engine_digest) VALUES ($1, $2, $3)
ON CONFLICT (slug) DO UPDATE SET name = excluded.name, active_engine_digest = excluded.active_engine_digest;

-- name: InsertCartridge :one
INSERT INTO cartridges (id, game, name, engine_digest, archive_digest, size_bytes, manifest, terms, status)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'checking') RETURNING *;

-- name: CartridgeByID :one
SELECT * FROM cartridges WHERE id = $1;

-- name: AcceptedCartridge :one
SELECT * FROM cartridges WHERE engine_digest = $1 AND status = 'accepted';

-- name: LatestCartridge :one
SELECT * FROM cartridges WHERE engine_digest = $1 AND status <> 'replaced' ORDER BY uploaded_at DESC LIMIT 1;

-- name: Cartridges :many
SELECT * FROM cartridges
WHERE status = 'accepted' OR (@undecided_too::boolean AND status <> 'replaced')
ORDER BY uploaded_at DESC LIMIT 1000;

-- name: DefaultTerms :one
SELECT terms FROM cartridges WHERE engine_digest = $1 AND status = 'accepted';

-- name: ReplaceCartridge :execrows
UPDATE cartridges SET status = 'replaced' WHERE engine_digest = $1 AND status = 'accepted';

-- name: DecideCartridge :exec
UPDATE cartridges SET status = $2, reject_code = $3, reject_detail = $4 WHERE id = $1;

-- name: CartridgesReported :one
SELECT EXISTS (SELECT FROM checks WHERE status <> 'judged' AND status IN ('reported', 'failed') AND season_id IS NULL);

-- name: AcceptedCartridges :many
SELECT id, game, engine_digest, archive_digest FROM cartridges WHERE status = 'accepted' ORDER BY uploaded_at;
