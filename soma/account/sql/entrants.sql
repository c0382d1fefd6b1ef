-- Where each participant stands. The team is empty for one who stands alone.
-- name: Entrants :many
SELECT e.user_id, e.disqualified, coalesce(t.handle, '')::text AS team, coalesce(t.display_name, '')::text AS team_name,
       p.close_at AS team_deadline
FROM entrants e
LEFT JOIN users t ON t.id = e.owner_id AND t.role = 'team'
LEFT JOIN participants p ON p.season_id = e.season_id AND p.user_id = t.id
WHERE e.season_id = $1;
