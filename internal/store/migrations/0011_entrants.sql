-- +goose Up

ALTER TABLE versions
    ADD sent_by  uuid REFERENCES users, -- the person, where the owner may be a team; null if unknown
    ADD formerly jsonb; -- a []ladder.Former: what it was before each withdrawal and disqualification
CREATE INDEX versions_by_sender ON versions (sent_by, season_id);

-- Versions that left before this column was kept are given the status that their other columns imply.
UPDATE versions SET formerly = jsonb_build_array(jsonb_build_object('status', CASE
    WHEN promoted_at IS NULL THEN 'testing'
    WHEN baseline THEN 'disabled'
    WHEN successor_id IS NOT NULL THEN 'superseded'
    ELSE 'active'
END)) WHERE status IN ('withdrawn', 'disqualified');

-- Of a version, of a whole entry (no version_id), or of a person or team (no model_id either).
CREATE TABLE disqualifications (
    id         uuid PRIMARY KEY,
    season_id  uuid NOT NULL REFERENCES seasons ON DELETE CASCADE,
    owner_id   uuid NOT NULL REFERENCES users,
    model_id   uuid REFERENCES models,
    version_id uuid REFERENCES versions,
    reason     text NOT NULL,
    made_at    timestamptz DEFAULT now(), -- null for one older than this table, which changes no frozen mark
    CHECK (version_id IS NULL OR model_id IS NOT NULL)
);
CREATE INDEX disqualifications_by_owner ON disqualifications (season_id, owner_id);

INSERT INTO disqualifications (id, season_id, owner_id, model_id, version_id, reason, made_at)
SELECT id, season_id, owner_id, model_id, id, reject_detail, NULL FROM versions WHERE status = 'disqualified';

-- Those who left a team after a season had closed. In that season they still stand for it.
CREATE TABLE former_members (
    season_id uuid NOT NULL REFERENCES seasons ON DELETE CASCADE,
    user_id   uuid NOT NULL REFERENCES users,
    team_id   uuid NOT NULL REFERENCES users,
    PRIMARY KEY (season_id, user_id)
);

-- The versions that tie an owner to a season: those that play, wait, are chosen or
-- were disqualified, and those that are only set aside until their owner stands again.
-- A disqualified team is tied to it with or without a version.
CREATE VIEW stakes AS
SELECT v.season_id, v.owner_id, v.submitted_at, v.status = 'withdrawn' AS set_aside
FROM versions v
WHERE NOT v.baseline AND (
    v.chosen OR v.status IN ('testing', 'verified', 'active', 'disqualified')
    OR v.status = 'withdrawn' AND v.reject_code IN ('NOT_A_PARTICIPANT', 'STANDS_ELSEWHERE')
       AND NOT EXISTS (SELECT FROM models m WHERE m.id = v.model_id AND m.retired_at IS NOT NULL))
UNION ALL
SELECT d.season_id, d.owner_id, d.made_at, false
FROM disqualifications d JOIN users u ON u.id = d.owner_id
WHERE d.model_id IS NULL AND u.role = 'team';

-- Who stands in a season: one row for each participant, with the owner whose entry is
-- theirs. That is the person or one team. A participant is whoever is on the season's
-- list and, where anyone may enter, whoever has an entry, alone or in a team, or is disqualified.
--
-- Requests that would give a person two claims are refused. Where there are two all
-- the same, the lower precedence wins, and then the older claim.
CREATE VIEW entrants AS
SELECT DISTINCT ON (c.season_id, c.user_id)
       c.season_id::uuid AS season_id, c.user_id, c.owner_id,
       (c.precedence = 1)::boolean AS placed, -- the organiser put them in this team
       (c.precedence < 7)::boolean AS bound, -- they cannot enter for another owner
       coalesce(p.participant_id, '')::text AS participant_id,
       EXISTS (SELECT FROM disqualifications d
               WHERE d.season_id = c.season_id AND d.owner_id IN (c.user_id, c.owner_id) AND d.model_id IS NULL) AS disqualified
FROM (
    SELECT t.invited_to AS season_id, m.user_id, t.id AS owner_id, 1 AS precedence, m.joined_at AS since
    FROM team_members m JOIN users t ON t.id = m.team_id
    WHERE m.joined_at IS NOT NULL AND t.invited_to IS NOT NULL
    UNION ALL
    SELECT f.season_id, f.user_id, f.team_id, 2, NULL FROM former_members f
    UNION ALL
    SELECT k.season_id, k.owner_id, k.owner_id, CASE WHEN k.set_aside THEN 5 ELSE 3 END, k.submitted_at
    FROM stakes k JOIN users u ON u.id = k.owner_id
    WHERE u.role <> 'team'
    UNION ALL
    SELECT k.season_id, m.user_id, k.owner_id, CASE WHEN k.set_aside THEN 6 ELSE 4 END, k.submitted_at
    FROM stakes k JOIN team_members m ON m.team_id = k.owner_id JOIN seasons s ON s.id = k.season_id
    WHERE m.joined_at <= coalesce(s.closed_at, 'infinity')
    UNION ALL
    SELECT l.season_id, l.user_id, l.user_id, 7, l.added_at
    FROM participants l JOIN users u ON u.id = l.user_id
    WHERE u.role <> 'team'
    UNION ALL
    SELECT d.season_id, d.owner_id, d.owner_id, 7, d.made_at
    FROM disqualifications d JOIN users u ON u.id = d.owner_id
    WHERE d.model_id IS NULL AND u.role <> 'team'
) AS c
JOIN seasons s ON s.id = c.season_id
LEFT JOIN participants p ON p.season_id = c.season_id AND p.user_id = c.user_id
WHERE s.entry = 'open' OR p.user_id IS NOT NULL
ORDER BY c.season_id, c.user_id, c.precedence, c.since, c.owner_id;

-- Whom each row of marks stood for, so that a member's team shows though it sent nothing.
ALTER TABLE gauntlet_results ADD owner_id uuid REFERENCES users;
UPDATE gauntlet_results r SET owner_id = coalesce(
    (SELECT v.owner_id FROM versions v WHERE v.id = r.version_id),
    (SELECT e.owner_id FROM gauntlets g JOIN entrants e ON e.season_id = g.season_id
     WHERE g.id = r.gauntlet_id AND e.user_id = r.user_id AND e.placed),
    r.user_id);
ALTER TABLE gauntlet_results ALTER owner_id SET NOT NULL;

-- Each owner who sent another's weights, with the version that they matched.
CREATE TABLE copies (
    season_id   uuid NOT NULL REFERENCES seasons ON DELETE CASCADE,
    owner_id    uuid NOT NULL REFERENCES users,
    original_id uuid NOT NULL REFERENCES versions,
    sent_at     timestamptz NOT NULL DEFAULT now(), -- the first time
    PRIMARY KEY (season_id, owner_id, original_id)
);
