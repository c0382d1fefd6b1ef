-- name: InsertGauntlet :one
INSERT INTO gauntlets (id, season_id, number, matches)
SELECT $1, $2, coalesce(max(number), 0) + 1, $3 FROM gauntlets WHERE season_id = $2 RETURNING *;

-- Each who stands in a season, with the version that counts for them: the one that
-- their owner chose, else its newest in play. The nil id is none.
-- name: Entrants :many
SELECT e.user_id, u.handle, e.owner_id, e.participant_id, coalesce((
    SELECT v.id FROM versions v
    WHERE v.season_id = e.season_id AND v.owner_id = e.owner_id AND (v.chosen OR v.status = 'active')
    ORDER BY v.chosen DESC, v.submitted_at DESC LIMIT 1), '00000000-0000-0000-0000-000000000000')::uuid AS version_id
FROM entrants e JOIN users u ON u.id = e.user_id WHERE e.season_id = $1;

-- name: InsertGauntletResults :copyfrom
INSERT INTO gauntlet_results (gauntlet_id, user_id, owner_id, participant_id, version_id) VALUES ($1, $2, $3, $4, $5);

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

-- A row has the id and the name that the season's list gives now, so that a corrected list corrects it.
-- name: GauntletRows :many
SELECT sqlc.embed(r), coalesce(nullif(p.participant_id, ''), r.participant_id)::text AS listed_id,
       coalesce(nullif(p.name, ''), u.display_name)::text AS name,
       u.handle, v.model_id, coalesce(m.name, '')::text AS model, coalesce(v.number, 0)::integer AS number,
       (CASE WHEN o.role = 'team' THEN o.handle ELSE '' END)::text AS team,
       (CASE WHEN o.role = 'team' THEN o.display_name ELSE '' END)::text AS team_name
FROM gauntlet_results r
JOIN users u ON u.id = r.user_id
JOIN users o ON o.id = r.owner_id
JOIN gauntlets g ON g.id = r.gauntlet_id
LEFT JOIN participants p ON p.season_id = g.season_id AND p.user_id = r.user_id
LEFT JOIN versions v ON v.id = r.version_id
LEFT JOIN models m ON m.id = v.model_id
WHERE r.gauntlet_id = $1 ORDER BY coalesce(nullif(p.participant_id, ''), nullif(r.participant_id, '')) NULLS LAST, u.handle;
