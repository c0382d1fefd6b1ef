-- name: HostKey :one
INSERT INTO arcade_host_key (seed) VALUES ($1)
ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING seed;

-- name: InsertRelease :execrows
INSERT INTO arcade_releases (id, game_id, project_id, revision, engine_digest, bundle_digest, manifest, signature)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING;

-- name: SetBundle :one
UPDATE arcade_releases SET bundle_digest = coalesce(bundle_digest, @digest::text) WHERE id = @id RETURNING bundle_digest;

-- name: Release :one
SELECT l.*, r.document, coalesce(p.owner_id, '')::text AS owner_id, p.forked_from, coalesce(p.published, true)::boolean AS published
FROM arcade_releases l
LEFT JOIN arcade_revisions r ON r.project_id = l.project_id AND r.revision = l.revision
LEFT JOIN arcade_projects p ON p.id = l.project_id
WHERE l.id = $1;

-- name: IsPublished :one
SELECT coalesce(p.published, true)::boolean FROM arcade_releases l LEFT JOIN arcade_projects p ON p.id = l.project_id WHERE l.id = $1;

-- name: Catalog :many
SELECT manifest FROM (
    SELECT DISTINCT ON (l.game_id) l.manifest, l.published_at, l.project_id
    FROM arcade_releases l LEFT JOIN arcade_projects p ON p.id = l.project_id
    WHERE coalesce(p.published, true) ORDER BY l.game_id, l.published_at DESC
) latest ORDER BY project_id IS NOT NULL, published_at DESC LIMIT 500;

-- name: GameReleases :many
SELECT l.id, l.manifest FROM arcade_releases l LEFT JOIN arcade_projects p ON p.id = l.project_id
WHERE l.game_id = $1 AND coalesce(p.published, true) ORDER BY l.published_at DESC LIMIT 100;

-- name: UnlistedCartridges :many
SELECT c.engine_digest FROM games g JOIN cartridges c ON c.engine_digest = g.active_engine_digest AND c.status = 'accepted'
WHERE NOT EXISTS (SELECT FROM arcade_releases WHERE engine_digest = c.engine_digest);

-- name: PublicEntries :many
-- Without an id, the 50 best entries that are in play, those of the latest season first. A season
-- that hides its standings lends none, since anyone could play them against each other.
SELECT v.id, v.kind, v.number, m.name, u.handle
FROM versions v JOIN seasons s ON s.id = v.season_id JOIN models m ON m.id = v.model_id JOIN users u ON u.id = v.owner_id
LEFT JOIN ratings r ON r.version_id = v.id
WHERE s.game = @game AND s.visibility = 'public'
    AND (s.closed_at IS NOT NULL OR s.spec #>> '{rules,standings,visibility}' = 'live')
    AND CASE WHEN sqlc.narg(id)::uuid IS NULL THEN v.status = 'active' AND NOT v.baseline
        ELSE v.id = sqlc.narg(id)::uuid AND v.status IN ('active', 'superseded') END
ORDER BY s.created_at DESC, r.rating DESC NULLS LAST, lower(u.handle), lower(m.name), v.number LIMIT 50;
