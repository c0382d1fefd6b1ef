-- +goose Up

-- The clock counts the finals' matches as they go. Finals with an outcome decide
-- their season. Those of a season that closed without one do not.
ALTER TABLE rounds
    ADD played  bigint NOT NULL DEFAULT 0,
    ADD matches bigint NOT NULL DEFAULT 0,
    ADD outcome text NOT NULL DEFAULT '' CHECK (outcome IN ('', 'complete', 'cut_short'));

ALTER TABLE standings
    ADD deviation double precision NOT NULL DEFAULT 0, -- of the strength
    ADD by_finals boolean NOT NULL DEFAULT false; -- only the finals' matches were counted
UPDATE standings s SET deviation = r.sigma FROM ratings r WHERE r.version_id = s.version_id;
CREATE INDEX standings_of_version ON standings (version_id);

-- It came into play when matches had been played, and every version is yet to be given some on it.
ALTER TABLE boards ADD awaits_matches boolean NOT NULL DEFAULT false;
UPDATE boards b SET awaits_matches = true FROM seasons s
WHERE s.id = b.season_id AND s.closed_at IS NULL AND NOT s.solo AND s.matches_played > 0 AND b.enabled AND NOT b.hidden AND b.matches = 0;

-- A board that is kept for the finals is played in them, unless an admin took it out of play.
UPDATE boards b SET enabled = (b.status = 'accepted'), enabling = (b.status = 'checking') FROM seasons s
WHERE s.id = b.season_id AND s.closed_at IS NULL AND b.hidden AND NOT b.enabled AND NOT EXISTS (
    SELECT FROM audit_log a WHERE a.season_id = s.id AND a.action = 'board.disable' AND a.target = b.map_id);
