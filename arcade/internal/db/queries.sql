-- name: HostKey :one
INSERT INTO arcade_host_key (seed) VALUES ($1)
ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING seed;

-- name: PutArtifact :exec
-- A file that is stored already is kept from the collector for another hour.
INSERT INTO artifacts (digest, body) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET stored_at = now();

-- name: Artifact :one
SELECT body FROM artifacts WHERE digest = $1;

-- Projects

-- name: InsertProject :execrows
WITH project AS (
    INSERT INTO arcade_projects (id, owner_id, forked_from) VALUES (@id, @owner_id, @forked_from)
    ON CONFLICT DO NOTHING RETURNING id
)
INSERT INTO arcade_revisions (project_id, revision, document) SELECT id, 1, @document FROM project;

-- name: CountProjects :one
SELECT count(*) FROM arcade_projects WHERE owner_id = $1;

-- name: ProjectIDs :many
SELECT p.id FROM arcade_projects p JOIN arcade_revisions r ON r.project_id = p.id AND r.revision = p.revision
WHERE p.owner_id = @actor::text OR p.collaborators @> jsonb_build_array(jsonb_build_object('actorId', @actor::text))
ORDER BY r.created_at DESC LIMIT 200;

-- name: Revisions :many
-- A project as it was at each of its latest revisions.
SELECT p.owner_id, p.published, p.annotations, p.collaborators, p.forked_from, p.created_at,
    r.revision, r.document, r.created_at AS updated_at,
    coalesce((SELECT id FROM arcade_releases WHERE project_id = p.id AND revision <= r.revision ORDER BY revision DESC LIMIT 1), '')::text AS release_id
FROM arcade_projects p JOIN arcade_revisions r ON r.project_id = p.id
WHERE p.id = @id ORDER BY r.revision DESC LIMIT @most::integer;

-- name: LockProject :exec
SELECT FROM arcade_projects WHERE id = $1 FOR UPDATE;

-- name: Revise :exec
-- Of the revisions that were never released, the latest hundred are kept.
WITH project AS (
    UPDATE arcade_projects p SET revision = p.revision + 1 WHERE p.id = @id RETURNING p.id, p.revision
), pruned AS (
    DELETE FROM arcade_revisions r USING project
    WHERE r.project_id = project.id AND r.revision <= project.revision - 100
        AND NOT EXISTS (SELECT FROM arcade_releases l WHERE l.project_id = r.project_id AND l.revision = r.revision)
)
INSERT INTO arcade_revisions (project_id, revision, document) SELECT project.id, project.revision, @document FROM project;

-- name: SetNotes :exec
UPDATE arcade_projects SET annotations = @annotations, collaborators = @collaborators WHERE id = @id;

-- name: SetPublished :exec
UPDATE arcade_projects SET published = $2 WHERE id = $1;

-- Releases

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
    WHERE coalesce(p.published, true) AND l.game_id <> @hidden::text ORDER BY l.game_id, l.published_at DESC
) latest ORDER BY project_id IS NOT NULL, published_at DESC LIMIT 500;

-- name: GameReleases :many
SELECT l.id, l.manifest FROM arcade_releases l LEFT JOIN arcade_projects p ON p.id = l.project_id
WHERE l.game_id = $1 AND coalesce(p.published, true) ORDER BY l.published_at DESC LIMIT 100;

-- The ladder

-- name: UnlistedCartridges :many
SELECT c.engine_digest FROM games g JOIN cartridges c ON c.engine_digest = g.active_engine_digest AND c.status = 'accepted'
WHERE NOT EXISTS (SELECT FROM arcade_releases WHERE engine_digest = c.engine_digest);

-- name: CartridgeTerms :one
SELECT terms FROM cartridges WHERE engine_digest = $1 AND status = 'accepted';

-- name: PublicEntries :many
-- Without an id, the 50 best entries that are in play, those of the latest season first. A season
-- that hides its standings lends none, since anyone could play them against each other.
SELECT v.id, v.kind, v.weights_hash, coalesce(v.manifest_hash, '')::text AS manifest_hash, v.number, m.name, u.handle
FROM versions v JOIN seasons s ON s.id = v.season_id JOIN models m ON m.id = v.model_id JOIN users u ON u.id = v.owner_id
LEFT JOIN ratings r ON r.version_id = v.id
WHERE s.game = @game AND s.visibility = 'public'
    AND (s.closed_at IS NOT NULL OR s.spec #>> '{rules,standings,visibility}' = 'live')
    AND CASE WHEN sqlc.narg(id)::uuid IS NULL THEN v.status = 'active' AND NOT v.baseline
        ELSE v.id = sqlc.narg(id)::uuid AND v.status IN ('active', 'superseded') END
ORDER BY s.created_at DESC, r.rating DESC NULLS LAST, lower(u.handle), lower(m.name), v.number LIMIT 50;

-- Runs

-- name: InsertRun :exec
-- An actor's latest hundred are kept.
WITH pruned AS (
    DELETE FROM arcade_runs WHERE id IN (SELECT id FROM arcade_runs WHERE owner_id = @owner_id ORDER BY created_at DESC OFFSET 99)
)
INSERT INTO arcade_runs (id, owner_id, project_id, run) VALUES (@id, @owner_id, @project_id, @run) ON CONFLICT DO NOTHING;

-- name: Run :one
SELECT run FROM arcade_runs WHERE id = $1 AND owner_id = $2;

-- name: UpdateRun :execrows
UPDATE arcade_runs SET run = @run WHERE id = @id AND run = @was;

-- name: Playtests :many
SELECT run FROM arcade_runs WHERE project_id = $1 AND id LIKE 'brn\_%' ORDER BY created_at DESC LIMIT 20;

-- name: Document :one
SELECT document FROM arcade_revisions WHERE project_id = $1 AND revision = $2;
