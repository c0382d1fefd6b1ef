-- +goose Up

-- Games ----------------------------------------------------------------------

-- Bundles and entries' files, by "sha256:<hex>" of their bytes.
CREATE TABLE artifacts (
    digest text PRIMARY KEY,
    body   bytea NOT NULL
);
ALTER TABLE artifacts ALTER body SET STORAGE EXTERNAL;

-- The Ed25519 keys whose signatures let a cartridge run.
CREATE TABLE trust_keys (
    public_key bytea PRIMARY KEY CHECK (length(public_key) = 32),
    label      text NOT NULL,
    added_at   timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz
);

-- A game exists once one of its cartridges is accepted.
CREATE TABLE games (
    slug                 text PRIMARY KEY,
    name                 text NOT NULL,
    active_engine_digest text NOT NULL, -- what a new season pins
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One row for each uploaded bundle. A bundle is replaced by a later one with
-- the same engine, such as the same files under a new signature.
CREATE TABLE cartridges (
    id             uuid PRIMARY KEY,
    game           text NOT NULL,
    name           text NOT NULL,
    engine_digest  text NOT NULL,
    archive_digest text NOT NULL REFERENCES artifacts,
    size_bytes     bigint NOT NULL,
    manifest       json NOT NULL, -- a cartridge.Manifest
    terms          json NOT NULL, -- its default cartridge.Terms, with the head of the upload if it has none
    status         text NOT NULL CHECK (status IN ('checking', 'accepted', 'refused', 'replaced')),
    reject_code    text NOT NULL DEFAULT '',
    reject_detail  text NOT NULL DEFAULT '',
    uploaded_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX cartridges_accepted ON cartridges (engine_digest) WHERE status = 'accepted';

-- Seasons --------------------------------------------------------------------

-- Every write to a season's rows first locks this one.
CREATE TABLE seasons (
    id                   uuid PRIMARY KEY,
    game                 text NOT NULL REFERENCES games,
    slug                 text NOT NULL,
    name                 text NOT NULL,
    engine_digest        text NOT NULL,
    spec                 json NOT NULL, -- a ladder.Season; the next five columns repeat parts of it
    visibility           text NOT NULL CHECK (visibility IN ('public', 'private')),
    entry                text NOT NULL CHECK (entry IN ('open', 'restricted')),
    submissions_open_at  timestamptz NOT NULL,
    submissions_close_at timestamptz NOT NULL,
    retention_days       integer NOT NULL,
    solo                 boolean NOT NULL DEFAULT false, -- its boards have one seat: ranked by score
    secret               bytea NOT NULL, -- derives the seeds that entries share; never shown
    featured             boolean NOT NULL DEFAULT false,
    round                integer NOT NULL DEFAULT 0, -- the round in play; 0 before the first
    log_seq              bigint NOT NULL DEFAULT 0, -- the last place taken in its log
    matches_played       bigint NOT NULL DEFAULT 0,
    totals               jsonb NOT NULL DEFAULT '{}', -- the rows of each of its tables, by ladder
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    close_requested_at   timestamptz,
    closed_at            timestamptz,
    UNIQUE (game, slug)
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX seasons_featured ON seasons (game) WHERE featured;

CREATE TABLE season_admins (
    season_id uuid NOT NULL REFERENCES seasons,
    user_id   uuid NOT NULL REFERENCES users,
    PRIMARY KEY (season_id, user_id)
);
CREATE INDEX season_admins_by_user ON season_admins (user_id);

CREATE TABLE participants (
    season_id      uuid NOT NULL REFERENCES seasons,
    user_id        uuid NOT NULL REFERENCES users,
    participant_id text NOT NULL DEFAULT '', -- the organiser's own, such as a student number
    close_at       timestamptz, -- a deadline extended for this participant
    added_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (season_id, user_id)
);
CREATE INDEX participants_by_user ON participants (user_id);

CREATE TABLE boards (
    id            uuid PRIMARY KEY,
    season_id     uuid NOT NULL REFERENCES seasons,
    map_id        text NOT NULL,
    players       integer NOT NULL,
    rows          integer NOT NULL, -- 0 if the game's boards have none
    cols          integer NOT NULL,
    body          bytea NOT NULL, -- its JSON; never changes
    status        text NOT NULL CHECK (status IN ('checking', 'accepted', 'refused')),
    enabled       boolean NOT NULL DEFAULT false,
    enabling      boolean NOT NULL DEFAULT false, -- goes in play if its check passes
    hidden        boolean NOT NULL DEFAULT false, -- neither shown nor paired until the finals or the close
    reject_code   text NOT NULL DEFAULT '',
    reject_detail text NOT NULL DEFAULT '',
    matches       bigint NOT NULL DEFAULT 0,
    added_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (season_id, map_id)
) WITH (fillfactor = 50);

CREATE TABLE rounds (
    season_id    uuid NOT NULL REFERENCES seasons,
    number       integer NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('round', 'finals')),
    games        integer NOT NULL,
    sigma_floor  double precision NOT NULL,
    mu_shrink    double precision NOT NULL,
    warn_minutes integer NOT NULL,
    starts_at    timestamptz NOT NULL,
    started_at   timestamptz,
    ended_at     timestamptz,
    cancelled_at timestamptz,
    PRIMARY KEY (season_id, number)
);

-- Entries --------------------------------------------------------------------

CREATE TABLE models (
    id         uuid PRIMARY KEY,
    game       text NOT NULL REFERENCES games,
    owner_id   uuid NOT NULL REFERENCES users,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz
);
CREATE UNIQUE INDEX models_name ON models (owner_id, game, lower(name));

-- testing -> verified -> active -> superseded; a baseline goes from testing to
-- disabled and back and forth to active. Others may see a version once
-- promoted_at is set.
CREATE TABLE versions (
    id            uuid PRIMARY KEY,
    season_id     uuid NOT NULL REFERENCES seasons,
    model_id      uuid NOT NULL REFERENCES models,
    owner_id      uuid NOT NULL REFERENCES users,
    number        integer NOT NULL,
    baseline      boolean NOT NULL,
    enabling      boolean NOT NULL DEFAULT false, -- a baseline that goes in play once admitted
    kind          text NOT NULL CHECK (kind IN ('model', 'program')),
    weights_hash  text NOT NULL REFERENCES artifacts, -- the ONNX file, or the program
    manifest_hash text REFERENCES artifacts, -- null for a program
    tensors_hash  text NOT NULL DEFAULT '', -- what unique_weights compares
    size_bytes    bigint NOT NULL,
    class         text NOT NULL DEFAULT '',
    max_work      bigint NOT NULL DEFAULT 0, -- its class's cap on a turn; 0 for none
    param_count   bigint NOT NULL DEFAULT 0,
    work          bigint NOT NULL DEFAULT 0, -- the most that a reference case cost
    trial_id      uuid, -- its latest trial
    trials        integer NOT NULL DEFAULT 0, -- those that the platform failed to play
    status        text NOT NULL CHECK (status IN (
        'testing', 'verified', 'active', 'disabled', 'superseded', 'rejected', 'withdrawn', 'disqualified')),
    reject_code   text NOT NULL DEFAULT '', -- also why it was withdrawn or disqualified
    reject_detail text NOT NULL DEFAULT '',
    successor_id  uuid REFERENCES versions,
    chosen        boolean NOT NULL DEFAULT false, -- its owner's pick for finals and gauntlets
    note          text NOT NULL DEFAULT '',
    submitted_at  timestamptz NOT NULL, -- when its upload arrived
    promoted_at   timestamptz,
    UNIQUE (model_id, number)
);
CREATE UNIQUE INDEX versions_one_waiting ON versions (model_id, season_id) WHERE status IN ('testing', 'verified');
CREATE UNIQUE INDEX versions_one_active ON versions (model_id, season_id) WHERE status = 'active';
CREATE UNIQUE INDEX versions_one_chosen ON versions (season_id, owner_id) WHERE chosen;
CREATE INDEX versions_by_status ON versions (season_id, status);
CREATE INDEX versions_by_owner ON versions (owner_id, season_id);
CREATE INDEX versions_by_tensors ON versions (tensors_hash);
CREATE INDEX versions_by_weights ON versions (weights_hash);
CREATE INDEX versions_newest ON versions (season_id, id DESC);
CREATE INDEX versions_baselines ON versions (season_id) WHERE baseline;

-- Matches --------------------------------------------------------------------

-- One row for each worker process. Sidelining goes by name, so it outlasts a restart.
CREATE TABLE workers (
    id               uuid PRIMARY KEY,
    name             text NOT NULL,
    arch             text NOT NULL,
    slots            integer NOT NULL,
    semantics        integer NOT NULL,
    quarantined      text[] NOT NULL DEFAULT '{}', -- engines that it refuses to run
    started_at       timestamptz NOT NULL DEFAULT now(),
    seen_at          timestamptz NOT NULL DEFAULT now(),
    stopped_at       timestamptz,
    sidelined_at     timestamptz,
    sidelined_reason text NOT NULL DEFAULT ''
);

CREATE VIEW live_workers AS
SELECT id, name, slots, semantics, quarantined FROM workers
WHERE stopped_at IS NULL AND sidelined_at IS NULL AND seen_at > now() - interval '20 seconds';

CREATE TABLE gauntlets (
    id         uuid PRIMARY KEY,
    season_id  uuid NOT NULL REFERENCES seasons,
    number     integer NOT NULL,
    matches    bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    frozen_at  timestamptz,
    UNIQUE (season_id, number)
);

-- One row for each participant, with or without an entry. The tallies are
-- written when the gauntlet freezes.
CREATE TABLE gauntlet_results (
    gauntlet_id    uuid NOT NULL REFERENCES gauntlets,
    user_id        uuid NOT NULL REFERENCES users,
    participant_id text NOT NULL,
    version_id     uuid REFERENCES versions,
    strikes        integer NOT NULL DEFAULT 0,
    matches        integer NOT NULL DEFAULT 0,
    wins           integer NOT NULL DEFAULT 0,
    draws          integer NOT NULL DEFAULT 0,
    losses         integer NOT NULL DEFAULT 0,
    unplayed       integer NOT NULL DEFAULT 0, -- failed, cancelled or voided: never a loss
    mean_score     double precision NOT NULL DEFAULT 0,
    PRIMARY KEY (gauntlet_id, user_id)
);

-- (planned ->) pending -> running -> finished -> rated (-> voided)
-- A pending match can be cancelled. A running one goes back to pending when its
-- lease lapses or its worker meets a fault, and in the end to failed.
-- "rated" means taken into account: only kind 'ladder' moves ratings.
CREATE TABLE matches (
    id               uuid PRIMARY KEY,
    season_id        uuid NOT NULL REFERENCES seasons,
    kind             text NOT NULL CHECK (kind IN ('ladder', 'trial', 'gauntlet')),
    gauntlet_id      uuid REFERENCES gauntlets,
    round            integer NOT NULL,
    board_id         uuid NOT NULL REFERENCES boards,
    seat_count       integer NOT NULL,
    seed             bigint NOT NULL, -- secret until finished_at is set
    engine_digest    text NOT NULL,
    semantics        integer NOT NULL,
    terms            json NOT NULL, -- a cartridge.Terms
    candidate_seat   integer NOT NULL DEFAULT 0, -- in a trial or a gauntlet, the seat that is judged
    status           text NOT NULL CHECK (status IN (
        'planned', 'pending', 'running', 'finished', 'rated', 'voided', 'cancelled', 'failed')),
    listed           boolean NOT NULL DEFAULT false, -- whoever sees the season may see it
    job_id           bigint, -- the River job that will wake a worker
    attempts         integer NOT NULL DEFAULT 0, -- lapses and faults so far
    refusals_left    integer NOT NULL, -- how often a worker may yet fail to get its entries
    worker_id        uuid REFERENCES workers,
    claim_token      uuid,
    lease_expires_at timestamptz,
    created_at       timestamptz NOT NULL DEFAULT now(),
    started_at       timestamptz,
    finished_at      timestamptz,
    closed_at        timestamptz, -- when it was rated, cancelled or failed
    reason           text NOT NULL DEFAULT '', -- the cartridge's word for how it ended
    turns            integer NOT NULL DEFAULT 0,
    result_digest    text NOT NULL DEFAULT '',
    play_ms          double precision NOT NULL DEFAULT 0,
    margin           double precision NOT NULL DEFAULT 0, -- between the two best scores
    upset            double precision NOT NULL DEFAULT 0, -- by how much mu the winner trailed the best loser
    withdrawn_reason text NOT NULL DEFAULT '', -- why it was cancelled or voided
    fault_reason     text NOT NULL DEFAULT '',
    fault_detail     text NOT NULL DEFAULT ''
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_analyze_scale_factor = 0.02);
CREATE INDEX matches_in_flight ON matches (status, season_id) WHERE status IN ('pending', 'running', 'finished');
CREATE INDEX matches_planned ON matches (season_id, id) WHERE status = 'planned';
CREATE INDEX matches_of_gauntlet ON matches (gauntlet_id, status) WHERE gauntlet_id IS NOT NULL;
CREATE INDEX matches_failed ON matches (closed_at DESC) WHERE status = 'failed';
-- Lists page by (key, id), so a page costs the same however long the season is.
CREATE INDEX matches_newest ON matches (finished_at DESC, id DESC) WHERE listed;
CREATE INDEX matches_newest_in_season ON matches (season_id, finished_at DESC, id DESC) WHERE listed;
CREATE INDEX matches_newest_on_board ON matches (board_id, finished_at DESC, id DESC) WHERE listed;

-- The columns from rank on are set at the finish.
CREATE TABLE match_seats (
    match_id    uuid NOT NULL REFERENCES matches,
    seat        integer NOT NULL,
    version_id  uuid NOT NULL REFERENCES versions,
    model_id    uuid NOT NULL,
    owner_id    uuid NOT NULL,
    rank        integer,
    score       bigint,
    strikes     integer NOT NULL DEFAULT 0,
    forfeited   boolean NOT NULL DEFAULT false,
    last_strike text NOT NULL DEFAULT '', -- its cause
    think_ms    double precision NOT NULL DEFAULT 0,
    finished_at timestamptz,
    PRIMARY KEY (match_id, seat)
);
CREATE INDEX match_seats_by_version ON match_seats (version_id, finished_at DESC, match_id DESC) WHERE finished_at IS NOT NULL;
CREATE INDEX match_seats_by_model ON match_seats (model_id, finished_at DESC, match_id DESC) WHERE finished_at IS NOT NULL;
CREATE INDEX match_seats_by_owner ON match_seats (owner_id, finished_at DESC, match_id DESC) WHERE finished_at IS NOT NULL;
CREATE INDEX match_seats_of_owner ON match_seats (owner_id, match_id DESC) WHERE finished_at IS NOT NULL;

-- The envelope, gzipped. Retention deletes the row and keeps the match.
CREATE TABLE replays (
    match_id   uuid PRIMARY KEY REFERENCES matches,
    season_id  uuid NOT NULL,
    body       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE replays ALTER body SET STORAGE EXTERNAL;
CREATE INDEX replays_by_age ON replays (season_id, created_at);

-- A program's standard error, for its owner alone. It goes with the replay.
CREATE TABLE match_logs (
    match_id uuid NOT NULL REFERENCES replays ON DELETE CASCADE,
    seat     integer NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (match_id, seat)
);

-- What a worker measures and the server then judges: a version's admission, a
-- board, a cartridge, or a second or third play of a match.
CREATE TABLE checks (
    id               uuid PRIMARY KEY,
    kind             text NOT NULL CHECK (kind IN ('admission', 'board', 'cartridge', 'replay')),
    subject_id       uuid NOT NULL,
    season_id        uuid REFERENCES seasons,
    engine_digest    text NOT NULL,
    semantics        integer NOT NULL,
    input            json NOT NULL,
    avoid            text[] NOT NULL DEFAULT '{}', -- names of workers that may not take it
    status           text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'running', 'reported', 'failed', 'judged')),
    job_id           bigint,
    attempts         integer NOT NULL DEFAULT 0,
    worker_id        uuid REFERENCES workers,
    claim_token      uuid,
    lease_expires_at timestamptz,
    report           json,
    fault_detail     text NOT NULL DEFAULT '',
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX checks_open ON checks (created_at) WHERE status <> 'judged';
CREATE INDEX checks_by_subject ON checks (subject_id);

-- Ratings --------------------------------------------------------------------

-- Everything that moved a rating, in the order it did. Rows are only added, and
-- the ratings and their events can be recomputed from them alone.
--   enter  versions = {the newcomer, its predecessor if any}
--   match  versions, ranks and scores by seat
--   round  versions = those in play; numbers = {mu_shrink, sigma_floor}
--   void   the match no longer counts
CREATE TABLE season_log (
    season_id uuid NOT NULL REFERENCES seasons,
    seq       bigint NOT NULL,
    kind      text NOT NULL CHECK (kind IN ('enter', 'match', 'round', 'void')),
    match_id  uuid,
    versions  uuid[] NOT NULL,
    ranks     integer[],
    scores    bigint[],
    numbers   double precision[],
    at        timestamptz NOT NULL,
    PRIMARY KEY (season_id, seq)
);
CREATE UNIQUE INDEX season_log_once ON season_log (match_id, kind) WHERE match_id IS NOT NULL;
CREATE INDEX season_log_voids ON season_log (season_id) WHERE kind = 'void';

CREATE TABLE ratings (
    version_id     uuid PRIMARY KEY REFERENCES versions,
    season_id      uuid NOT NULL REFERENCES seasons,
    owner_id       uuid NOT NULL,
    class          text NOT NULL,
    ranked         boolean NOT NULL, -- the version is active, and so on the leaderboard
    mu             double precision NOT NULL,
    sigma          double precision NOT NULL,
    rating         double precision NOT NULL, -- as shown: mu - 3 sigma, or the mean score in a solo season
    trend          double precision NOT NULL DEFAULT 0, -- the last change of rating
    matches        integer NOT NULL DEFAULT 0,
    round_matches  integer NOT NULL DEFAULT 0,
    last_played_at timestamptz,
    think_ms       double precision NOT NULL DEFAULT 0 -- a running mean over its matches
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX ratings_of_season ON ratings (season_id);
CREATE INDEX ratings_table ON ratings (season_id, rating DESC, version_id) WHERE ranked;
CREATE INDEX ratings_class_table ON ratings (season_id, class, rating DESC, version_id) WHERE ranked;
CREATE INDEX ratings_by_owner ON ratings (season_id, owner_id) WHERE ranked;
CREATE INDEX ratings_by_mu ON ratings (season_id, mu) WHERE ranked;
CREATE INDEX ratings_least_played ON ratings (season_id, round_matches) WHERE ranked;
CREATE INDEX ratings_least_sure ON ratings (season_id, sigma DESC) WHERE ranked;

-- What each line of the log did to each version.
CREATE TABLE rating_events (
    version_id    uuid NOT NULL,
    seq           bigint NOT NULL,
    season_id     uuid NOT NULL,
    mu_before     double precision NOT NULL,
    sigma_before  double precision NOT NULL,
    rating_before double precision NOT NULL,
    mu_after      double precision NOT NULL,
    sigma_after   double precision NOT NULL,
    rating_after  double precision NOT NULL,
    at            timestamptz NOT NULL,
    PRIMARY KEY (version_id, seq)
);
CREATE INDEX rating_events_in_order ON rating_events (season_id, seq);

-- A closed season's final order, from the fit over its whole history.
CREATE TABLE standings (
    season_id  uuid NOT NULL REFERENCES seasons,
    ladder     text NOT NULL, -- 'open' or a class
    version_id uuid NOT NULL REFERENCES versions,
    rank       integer NOT NULL,
    rank_low   integer NOT NULL, -- the best and worst rank of its 95% interval
    rank_high  integer NOT NULL,
    strength   double precision NOT NULL, -- or the mean score in a solo season
    podium     integer NOT NULL, -- 1 to 3, or 0: one place to an owner, none to a baseline
    PRIMARY KEY (season_id, ladder, rank)
);
