-- Where each participant stands. The team is empty for one who stands alone.
-- name: Entrants :many
SELECT e.user_id, e.disqualified, coalesce(t.handle, '')::text AS team, coalesce(t.display_name, '')::text AS team_name
FROM entrants e LEFT JOIN users t ON t.id = e.owner_id AND t.role = 'team'
WHERE e.season_id = $1;
