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

-- name: ProjectRevisions :many
-- A project as it was at each of its latest revisions.
SELECT p.owner_id, p.published, p.annotations, p.collaborators, p.forked_from, p.created_at,
    r.revision, r.document, r.created_at AS updated_at,
    coalesce((SELECT id FROM arcade_releases WHERE project_id = p.id AND revision <= r.revision ORDER BY revision DESC LIMIT 1), '')::text AS release_id
FROM arcade_projects p JOIN arcade_revisions r ON r.project_id = p.id
WHERE p.id = @id ORDER BY r.revision DESC LIMIT @most::integer;

-- name: LockProject :exec
SELECT FROM arcade_projects WHERE id = $1 FOR UPDATE;

-- name: ReviseProject :exec
-- Of the revisions that were never released, the latest hundred are kept.
WITH project AS (
    UPDATE arcade_projects p SET revision = p.revision + 1 WHERE p.id = @id RETURNING p.id, p.revision
), pruned AS (
    DELETE FROM arcade_revisions r USING project
    WHERE r.project_id = project.id AND r.revision <= project.revision - 100
        AND NOT EXISTS (SELECT FROM arcade_releases l WHERE l.project_id = r.project_id AND l.revision = r.revision)
)
INSERT INTO arcade_revisions (project_id, revision, document) SELECT project.id, project.revision, @document FROM project;

-- name: SetProjectNotes :exec
UPDATE arcade_projects SET annotations = @annotations, collaborators = @collaborators WHERE id = @id;

-- name: SetPublished :exec
UPDATE arcade_projects SET published = $2 WHERE id = $1;

-- name: ProjectDocument :one
SELECT document FROM arcade_revisions WHERE project_id = $1 AND revision = $2;
