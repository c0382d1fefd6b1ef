-- +goose Up

-- What a class list said of a participant. It is all empty for one who was added by handle.
ALTER TABLE participants
    ADD COLUMN name          text NOT NULL DEFAULT '',
    ADD COLUMN listed_handle text NOT NULL DEFAULT '', -- the handle that the row asked for, which another may hold
    ADD COLUMN login_hash    text NOT NULL DEFAULT ''; -- finds the row again without keeping an address

UPDATE participants p SET name = u.display_name
FROM users u WHERE u.id = p.user_id AND u.invited_to = p.season_id AND u.role <> 'team';

-- The row that a removed participant had. Adding them again by handle gives it back.
CREATE TABLE removed_participants (
    season_id      uuid NOT NULL REFERENCES seasons ON DELETE CASCADE,
    user_id        uuid NOT NULL REFERENCES users,
    participant_id text NOT NULL,
    name           text NOT NULL,
    listed_handle  text NOT NULL,
    login_hash     text NOT NULL,
    close_at       timestamptz,
    team_id        uuid REFERENCES users, -- the team that the organiser had put them in
    PRIMARY KEY (season_id, user_id)
);

ALTER TABLE credentials
    ADD COLUMN season_id uuid,   -- of an invitation: the season whose row it gives
    ADD COLUMN reach     uuid[]; -- of a season's admin's reset link: the seasons that its account must keep within

UPDATE credentials c SET season_id = u.invited_to FROM users u WHERE u.id = c.user_id AND c.kind = 'invitation';
