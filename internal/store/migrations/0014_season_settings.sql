-- +goose Up

UPDATE seasons SET spec = (spec::jsonb || '{"timezone": "UTC"}')::json;

-- The settings that a season was made with, or that its file last gave it. Where
-- the season differs from them, someone has changed it by other means.
CREATE TABLE season_files (
    season_id uuid PRIMARY KEY REFERENCES seasons ON DELETE CASCADE,
    spec      json NOT NULL -- a ladder.Season
);

INSERT INTO season_files
SELECT DISTINCT ON (s.id) s.id, (a.detail::jsonb || '{"timezone": "UTC"}')::json
FROM seasons s JOIN audit_log a ON a.season_id = s.id AND a.action = 'season.create'
ORDER BY s.id, a.id;
