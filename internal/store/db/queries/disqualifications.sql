-- Makes nothing, and returns no row, if the same is disqualified already.
-- name: InsertDisqualification :one
INSERT INTO disqualifications (id, season_id, owner_id, model_id, version_id, reason)
SELECT @id::uuid, @season_id::uuid, @owner_id::uuid, sqlc.narg(model_id)::uuid, sqlc.narg(version_id)::uuid, @reason::text
WHERE NOT EXISTS (
    SELECT FROM disqualifications d
    WHERE d.season_id = @season_id AND d.owner_id = @owner_id
      AND d.model_id IS NOT DISTINCT FROM sqlc.narg(model_id) AND d.version_id IS NOT DISTINCT FROM sqlc.narg(version_id))
RETURNING *;

-- name: DeleteDisqualification :one
DELETE FROM disqualifications WHERE season_id = $1 AND id = $2 RETURNING *;

-- name: Disqualifications :many
SELECT sqlc.embed(d), u.handle AS owner, coalesce(m.name, '')::text AS model, coalesce(v.number, 0)::integer AS number,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name
FROM disqualifications d
JOIN users u ON u.id = d.owner_id
LEFT JOIN models m ON m.id = d.model_id
LEFT JOIN versions v ON v.id = d.version_id
WHERE d.season_id = $1 ORDER BY d.id;

-- name: DisqualifiedEntries :many
SELECT model_id::uuid FROM disqualifications WHERE season_id = $1 AND owner_id = $2 AND model_id IS NOT NULL AND version_id IS NULL;

-- The versions that a disqualification reaches, and those of a team whose every member is disqualified.
-- name: BarredVersions :many
SELECT v.* FROM versions v
WHERE v.season_id = @season_id AND (
    EXISTS (SELECT FROM disqualifications d
            WHERE d.season_id = v.season_id AND d.owner_id = v.owner_id
              AND coalesce(d.model_id, v.model_id) = v.model_id AND coalesce(d.version_id, v.id) = v.id)
    OR v.owner_id IN (SELECT e.owner_id FROM entrants e WHERE e.season_id = @season_id GROUP BY e.owner_id HAVING bool_and(e.disqualified)))
ORDER BY v.id;

-- name: CountDisqualified :one
SELECT count(*) FROM versions WHERE season_id = $1 AND status = 'disqualified';
