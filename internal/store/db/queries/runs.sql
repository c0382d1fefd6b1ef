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
