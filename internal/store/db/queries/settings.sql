-- name: SeasonFile :one
SELECT spec FROM season_files WHERE season_id = $1;

-- name: SaveSeasonFile :exec
INSERT INTO season_files (season_id, spec) VALUES ($1, $2) ON CONFLICT (season_id) DO UPDATE SET spec = excluded.spec;

-- An upload that was rejected entered nobody.
-- name: CompetitorEntered :one
SELECT EXISTS (SELECT FROM versions WHERE season_id = $1 AND NOT baseline AND status <> 'rejected');

-- name: RatedMatchIDs :many
SELECT id FROM matches WHERE season_id = $1 AND status = 'rated';

-- name: SeasonWasDeleted :one
SELECT EXISTS (SELECT FROM audit_log WHERE action = 'season.delete' AND target = $1);

-- One statement, so that foreign keys are checked only once everything is gone.
-- Accounts and the audit log stay. Files that nothing names are collected later.
-- name: DeleteSeason :exec
WITH its_matches AS (DELETE FROM matches m WHERE m.season_id = @id RETURNING m.id),
its_gauntlets AS (DELETE FROM gauntlets g WHERE g.season_id = @id RETURNING g.id),
its_seats AS (DELETE FROM match_seats WHERE match_id IN (SELECT its_matches.id FROM its_matches)),
its_marks AS (DELETE FROM gauntlet_results WHERE gauntlet_id IN (SELECT its_gauntlets.id FROM its_gauntlets)),
its_replays AS (DELETE FROM replays x WHERE x.season_id = @id),
its_checks AS (DELETE FROM checks x WHERE x.season_id = @id),
its_log AS (DELETE FROM season_log x WHERE x.season_id = @id),
its_ratings AS (DELETE FROM ratings x WHERE x.season_id = @id),
its_events AS (DELETE FROM rating_events x WHERE x.season_id = @id),
its_standings AS (DELETE FROM standings x WHERE x.season_id = @id),
its_disqualifications AS (DELETE FROM disqualifications x WHERE x.season_id = @id),
its_copies AS (DELETE FROM copies x WHERE x.season_id = @id OR x.original_id IN (SELECT v.id FROM versions v WHERE v.season_id = @id)),
its_versions AS (DELETE FROM versions x WHERE x.season_id = @id),
its_boards AS (DELETE FROM boards x WHERE x.season_id = @id),
its_rounds AS (DELETE FROM rounds x WHERE x.season_id = @id),
its_participants AS (DELETE FROM participants x WHERE x.season_id = @id),
its_admins AS (DELETE FROM season_admins x WHERE x.season_id = @id)
DELETE FROM seasons s WHERE s.id = @id;
