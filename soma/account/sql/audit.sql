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
