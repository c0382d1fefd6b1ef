-- Gives the only season $versions versions and $matches rated matches of two seats.
SET session_replication_role = replica; -- Foreign keys hold by construction.
CREATE FUNCTION pg_temp.id(kind integer, n bigint) RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN (lpad(to_hex(kind), 8, '0') || lpad(to_hex(n), 24, '0'))::uuid;

INSERT INTO boards (id, season_id, map_id, players, rows, cols, body, status, enabled)
SELECT pg_temp.id(1, n), s.id, 'board' || n, 2, 0, 0, '{}', 'accepted', true FROM seasons s, generate_series(0, 4) n;
INSERT INTO users (id, handle) SELECT pg_temp.id(2, n), 'user' || n FROM generate_series(0, $versions - 1) n;
INSERT INTO models (id, game, owner_id, name)
SELECT pg_temp.id(3, n), s.game, pg_temp.id(2, n), 'model' FROM seasons s, generate_series(0, $versions - 1) n;
INSERT INTO versions (id, season_id, model_id, owner_id, number, baseline, kind, digests, size_bytes, class, status, submitted_at, promoted_at)
SELECT pg_temp.id(4, n), s.id, pg_temp.id(3, n), pg_temp.id(2, n), 1, false, 'program', '{"program_hash": ""}', 1, 'nano', 'active', now(), now()
FROM seasons s, generate_series(0, $versions - 1) n;
INSERT INTO ratings (version_id, season_id, owner_id, class, ranked, mu, sigma, rating, matches, round_matches)
SELECT id, season_id, owner_id, class, true, 50 * random(), 3 + random(), 40 * random(), 200, 200 FROM versions;

INSERT INTO matches (id, season_id, kind, round, board_id, seat_count, seed, engine_digest, semantics, terms, status, listed, refusals_left, finished_at)
SELECT pg_temp.id(5, n), s.id, 'ladder', 0, pg_temp.id(1, n % 5), 2, n, s.engine_digest, 1, '{}', 'rated', true, 5, now() - ($matches - n) * interval '1 second'
FROM seasons s, generate_series(1, $matches) n;
CREATE TEMPORARY VIEW sat AS
SELECT n, seat, (n + seat * (1 + n / $versions)) % $versions AS who FROM generate_series(1, $matches) n, (VALUES (0), (1)) AS seats (seat);
INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id, rank, score, finished_at)
SELECT pg_temp.id(5, n), seat, pg_temp.id(4, who), pg_temp.id(3, who), pg_temp.id(2, who), seat + 1, 0, now() - ($matches - n) * interval '1 second' FROM sat;
INSERT INTO season_log (season_id, seq, kind, match_id, versions, at)
SELECT s.id, n, 'match', pg_temp.id(5, n), '{}', now() FROM seasons s, generate_series(1, $matches) n;
INSERT INTO rating_events SELECT pg_temp.id(4, who), n, s.id, 25, 3, 16, 25, 3, 16, now() FROM seasons s, sat;
UPDATE seasons SET log_seq = $matches, matches_played = $matches, totals = '{"open": $versions}';
RESET session_replication_role;
ANALYZE;
