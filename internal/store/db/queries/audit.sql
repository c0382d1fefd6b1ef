-- What ids name. With a season, nothing of another season is named.
-- name: AuditNames :many
SELECT u.id, 'user'::text AS kind, u.handle::text AS name FROM users u WHERE u.id = ANY (@ids::uuid[])
UNION ALL
SELECT v.id, 'version', m.name || ' v' || v.number || ' by ' || u.handle
FROM versions v JOIN models m ON m.id = v.model_id JOIN users u ON u.id = v.owner_id
WHERE v.id = ANY (@ids::uuid[]) AND v.season_id = coalesce(sqlc.narg(season_id)::uuid, v.season_id)
UNION ALL
SELECT m.id, 'model', m.name || ' by ' || u.handle FROM models m JOIN users u ON u.id = m.owner_id
WHERE m.id = ANY (@ids::uuid[])
  AND EXISTS (SELECT FROM versions v WHERE v.model_id = m.id AND v.season_id = coalesce(sqlc.narg(season_id)::uuid, v.season_id))
UNION ALL
SELECT x.id, 'match', (
    SELECT string_agg(m.name, ' vs ' ORDER BY s.seat) FROM match_seats s JOIN models m ON m.id = s.model_id WHERE s.match_id = x.id
) || ' on ' || b.map_id
FROM matches x JOIN boards b ON b.id = x.board_id
WHERE x.id = ANY (@ids::uuid[]) AND x.season_id = coalesce(sqlc.narg(season_id)::uuid, x.season_id)
UNION ALL
SELECT w.id, 'worker', w.name FROM workers w WHERE w.id = ANY (@ids::uuid[]);

-- name: AuditLines :many
SELECT l.id, l.at, coalesce(u.handle, '')::text AS actor, l.action, l.target, l.detail,
       coalesce(s.game || '/' || s.slug, '')::text AS season
FROM audit_log l LEFT JOIN users u ON u.id = l.actor_id LEFT JOIN seasons s ON s.id = l.season_id
WHERE l.id < @before AND (l.season_id = sqlc.narg(season_id) OR sqlc.narg(season_id) IS NULL)
ORDER BY l.id DESC LIMIT @most;

-- name: Audit :exec
INSERT INTO audit_log (actor_id, action, season_id, target, detail) VALUES ($1, $2, $3, $4, $5);
