-- name: InsertGauntlet :one
INSERT INTO gauntlets (id, season_id, number, matches)
SELECT $1, $2, coalesce(max(number), 0) + 1, $3 FROM gauntlets WHERE season_id = $2 RETURNING *;

-- Every participant and every owner of an entry, with the version that counts
-- for them: their own or their team's chosen one, else the newest in play.
-- name: Entrants :many
WITH counted AS (
    SELECT DISTINCT ON (v.owner_id) v.owner_id, v.id FROM versions v
    WHERE v.season_id = @season_id AND NOT v.baseline AND (v.chosen OR v.status = 'active')
    ORDER BY v.owner_id, v.chosen DESC, v.submitted_at DESC
), listed AS (
    SELECT p.user_id, p.participant_id, (
        SELECT c.id FROM counted c
        WHERE c.owner_id = p.user_id OR c.owner_id IN (SELECT t.team_id FROM team_members t WHERE t.user_id = p.user_id AND t.joined_at IS NOT NULL)
        ORDER BY c.owner_id = p.user_id, c.id DESC LIMIT 1) AS version_id
    FROM participants p JOIN users u ON u.id = p.user_id
    WHERE p.season_id = @season_id AND u.role <> 'team'
)
SELECT user_id, participant_id, coalesce(version_id, '00000000-0000-0000-0000-000000000000')::uuid AS version_id FROM listed
UNION ALL
SELECT c.owner_id, '', c.id FROM counted c
WHERE NOT EXISTS (SELECT FROM listed l WHERE l.version_id = c.id OR l.user_id = c.owner_id);

-- name: InsertGauntletResults :copyfrom
INSERT INTO gauntlet_results (gauntlet_id, user_id, participant_id, version_id) VALUES ($1, $2, $3, $4);

-- name: FreezeGauntlets :many
UPDATE gauntlets g SET frozen_at = now()
WHERE g.season_id = $1 AND g.frozen_at IS NULL AND NOT EXISTS (
    SELECT FROM matches m WHERE m.gauntlet_id = g.id AND m.status IN ('planned', 'pending', 'running', 'finished'))
RETURNING id;

-- name: TallyGauntlet :exec
UPDATE gauntlet_results r
SET matches = t.matches, wins = t.wins, draws = t.draws, losses = t.matches - t.wins - t.draws,
    unplayed = t.unplayed, strikes = t.strikes, mean_score = t.mean_score
FROM (
    SELECT version_id, count(*) FILTER (WHERE rated) AS matches, count(*) FILTER (WHERE NOT rated) AS unplayed,
           count(*) FILTER (WHERE rated AND rank < best_other) AS wins,
           count(*) FILTER (WHERE rated AND rank = best_other) AS draws,
           coalesce(sum(strikes) FILTER (WHERE rated), 0) AS strikes, coalesce(avg(score) FILTER (WHERE rated), 0) AS mean_score
    FROM (
        SELECT s.version_id, s.rank, s.score, s.strikes, m.status = 'rated' AS rated,
               coalesce((SELECT min(o.rank) FROM match_seats o WHERE o.match_id = m.id AND o.seat <> s.seat),
                        CASE WHEN s.forfeited THEN 0 ELSE s.rank + 1 END) AS best_other
        FROM matches m JOIN match_seats s ON s.match_id = m.id AND s.seat = m.candidate_seat
        WHERE m.gauntlet_id = @gauntlet_id::uuid) AS played
    GROUP BY version_id) AS t
WHERE r.gauntlet_id = @gauntlet_id AND r.version_id = t.version_id;

-- name: Gauntlets :many
SELECT sqlc.embed(g), (
    SELECT count(*) FROM matches m WHERE m.gauntlet_id = g.id AND m.status IN ('planned', 'pending', 'running', 'finished')) AS waiting
FROM gauntlets g WHERE g.season_id = @season_id AND @number::integer IN (0, g.number) ORDER BY g.number;

-- name: GauntletRows :many
SELECT sqlc.embed(r), u.handle, coalesce(m.name, '')::text AS model, coalesce(v.number, 0)::integer AS number,
       (CASE WHEN o.role = 'team' THEN o.handle ELSE '' END)::text AS team
FROM gauntlet_results r
JOIN users u ON u.id = r.user_id
LEFT JOIN versions v ON v.id = r.version_id
LEFT JOIN models m ON m.id = v.model_id
LEFT JOIN users o ON o.id = v.owner_id
WHERE r.gauntlet_id = $1 ORDER BY r.participant_id = '', r.participant_id, u.handle;
