-- The versions in play.
-- name: Finalists :many
SELECT v.id, v.owner_id, v.baseline FROM ratings r JOIN versions v ON v.id = r.version_id
WHERE r.season_id = $1 AND r.ranked ORDER BY v.id;

-- The matches of a round that count, or will once they are played.
-- name: RoundMatches :many
SELECT m.board_id, (SELECT array_agg(version_id ORDER BY seat) FROM match_seats WHERE match_id = m.id)::uuid[] AS versions
FROM matches m
WHERE m.season_id = @season_id AND m.round = @round AND m.kind = 'ladder' AND (
    m.status IN ('pending', 'running', 'finished') OR m.status = 'planned'
    OR m.listed AND m.finished_at >= @since::timestamptz AND m.status = 'rated');

-- How far a round has come in giving each version so many games. Owed seats are in no match yet.
-- name: RoundTally :one
WITH booked AS (
    SELECT m.id, m.status FROM matches m
    WHERE m.season_id = @season_id AND m.kind = 'ladder' AND (m.status IN ('pending', 'running', 'finished') OR m.status = 'planned')
), held AS (
    SELECT s.version_id, count(*) AS seats FROM booked b JOIN match_seats s ON s.match_id = b.id GROUP BY s.version_id
)
SELECT (SELECT count(*) FROM matches m
        WHERE m.season_id = @season_id AND m.listed AND m.finished_at >= @since::timestamptz
          AND m.round = @round AND m.kind = 'ladder' AND m.status = 'rated') AS played,
       (SELECT count(*) FROM booked) AS booked,
       (SELECT count(*) FROM booked WHERE status = 'planned') AS planned,
       (SELECT coalesce(sum(greatest(sqlc.arg(games)::integer - r.round_matches - coalesce(h.seats, 0), 0)), 0)
        FROM ratings r LEFT JOIN held h ON h.version_id = r.version_id
        WHERE r.season_id = @season_id AND r.ranked)::bigint AS owed_seats;

-- name: SaveFinals :exec
UPDATE rounds SET played = $3, matches = $4, outcome = $5 WHERE season_id = $1 AND number = $2;

-- The finals that decided a closed season.
-- name: DecidingFinals :many
SELECT * FROM rounds WHERE season_id = $1 AND outcome <> '';

-- Each version's row of the final open table or, failing that, of its class.
-- name: FrozenRows :many
SELECT DISTINCT ON (version_id) * FROM standings WHERE version_id = ANY (@versions::uuid[]) ORDER BY version_id, ladder <> 'open';

-- name: SetAwaitsMatches :exec
UPDATE boards SET awaits_matches = $2 WHERE id = $1;

-- The boards that came into play late. There are none while another's matches are still planned.
-- name: LateBoards :many
SELECT b.id, b.map_id, b.players FROM boards b
WHERE b.season_id = $1 AND b.awaits_matches AND b.enabled AND NOT b.hidden
  AND NOT EXISTS (SELECT FROM matches m WHERE m.season_id = $1 AND m.status = 'planned' AND m.kind = 'ladder')
ORDER BY b.added_at, b.id;
