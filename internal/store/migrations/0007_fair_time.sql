-- +goose Up

-- lapsed_on holds the workers whose silence has cost an attempt. One that is
-- heard from again did not die of the work, and the attempt is given back.
-- slow_seats were too slow in an earlier play, on the worker named slow_on.
ALTER TABLE matches
    ADD lapsed_on  uuid[] NOT NULL DEFAULT '{}',
    ADD slow_seats integer[] NOT NULL DEFAULT '{}',
    ADD slow_on    text NOT NULL DEFAULT '';
ALTER TABLE checks ADD lapsed_on uuid[] NOT NULL DEFAULT '{}';

-- When a server last looked for lapsed leases. A gap means that the database was away.
CREATE TABLE reaper (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    ran_at   timestamptz NOT NULL
);

-- Owners whose entries took far more processor time than their season's others.
-- Until rests_until they are over their share, and get only idle slots. long_at
-- is when one of their seats last took over half a second.
CREATE UNLOGGED TABLE owner_rests (
    owner_id    uuid PRIMARY KEY,
    rests_until timestamptz NOT NULL,
    long_at     timestamptz
);

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION worker_beat(
    worker uuid, its_name text, its_arch text, its_slots integer, its_semantics integer,
    its_quarantined text[], stopping boolean
) RETURNS boolean LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    UPDATE matches
    SET attempts = attempts - cardinality(array_positions(lapsed_on, worker)), lapsed_on = array_remove(lapsed_on, worker)
    WHERE id IN (
        SELECT id FROM matches WHERE status IN ('pending', 'running') AND worker = ANY (lapsed_on) FOR NO KEY UPDATE SKIP LOCKED);
    UPDATE checks
    SET attempts = attempts - cardinality(array_positions(lapsed_on, worker)), lapsed_on = array_remove(lapsed_on, worker)
    WHERE id IN (
        SELECT id FROM checks WHERE status <> 'judged' AND worker = ANY (lapsed_on) FOR NO KEY UPDATE SKIP LOCKED);

    INSERT INTO workers (id, name, arch, slots, semantics, quarantined, sidelined_at, sidelined_reason)
    SELECT worker, its_name, its_arch, its_slots, its_semantics, its_quarantined,
           max(sidelined_at), coalesce(max(sidelined_reason), '')
    FROM workers WHERE name = its_name
    ON CONFLICT (id) DO UPDATE
    SET seen_at = now(), quarantined = its_quarantined, stopped_at = CASE WHEN stopping THEN now() END
    RETURNING sidelined_at IS NOT NULL
$$;
-- +goose StatementEnd

-- Takes back the work of workers that fell silent, and returns its ids. Leases
-- stand still while no server looks, since workers could not renew them either.
-- +goose StatementBegin
CREATE FUNCTION reap_lapsed() RETURNS SETOF uuid LANGUAGE plpgsql AS $$
DECLARE
    unwatched interval := (SELECT now() - ran_at - interval '1 second' FROM reaper FOR UPDATE);
    lapsed record;
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    INSERT INTO reaper (ran_at) VALUES (now()) ON CONFLICT (only_row) DO UPDATE SET ran_at = now();
    IF unwatched > interval '2 seconds' THEN
        UPDATE matches SET lease_expires_at = least(lease_expires_at + unwatched, now() + interval '15 seconds')
        WHERE status = 'running' AND lease_expires_at < now() + interval '15 seconds';
        UPDATE checks SET lease_expires_at = least(lease_expires_at + unwatched, now() + interval '15 seconds')
        WHERE status <> 'judged' AND status = 'running' AND lease_expires_at < now() + interval '15 seconds';
    END IF;
    FOR lapsed IN
        WITH m AS (
            UPDATE matches SET lapsed_on = lapsed_on || worker_id
            WHERE status = 'running' AND lease_expires_at < now() RETURNING id, claim_token
        ), c AS (
            UPDATE checks SET lapsed_on = lapsed_on || worker_id
            WHERE status <> 'judged' AND status = 'running' AND lease_expires_at < now() RETURNING id, claim_token
        )
        SELECT * FROM m UNION ALL SELECT * FROM c
    LOOP
        PERFORM release_claim(lapsed.id, lapsed.claim_token, 'LEASE_LAPSED', 'its worker fell silent', false);
        RETURN NEXT lapsed.id;
    END LOOP;
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION match_assignment(match uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_build_object(
            'match_id', m.id, 'engine_digest', m.engine_digest, 'board_id', m.board_id,
            'seed', m.seed, 'terms', m.terms,
            'rulings', (
                SELECT json_agg(json_build_object('seat', seat, 'turn', too_slow_turn) ORDER BY seat)
                FROM match_seats WHERE match_id = m.id AND too_slow_turn IS NOT NULL),
            'seats', (
                SELECT json_agg(json_build_object(
                    'version_id', v.id, 'label', mo.name || ' v' || v.number, 'kind', v.kind, 'max_work', v.max_work,
                    'weights_hash', v.weights_hash, 'manifest_hash', v.manifest_hash) ORDER BY s.seat)
                FROM match_seats s
                JOIN versions v ON v.id = s.version_id
                JOIN models mo ON mo.id = v.model_id
                WHERE s.match_id = m.id))
        FROM matches m WHERE m.id = match);
END
$$;
-- +goose StatementEnd

-- Whether a match must wait because an owner of one of its seats is over their
-- share and already plays in half of the slots. Baselines are the organiser's.
-- +goose StatementBegin
CREATE FUNCTION waits_its_turn(match uuid) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM match_seats s
        JOIN owner_rests r ON r.owner_id = s.owner_id AND r.rests_until > now()
        JOIN versions v ON v.id = s.version_id AND NOT v.baseline
        WHERE s.match_id = match
          AND (SELECT greatest(sum(slots) / 2, 1) FROM live_workers) <= (
              SELECT count(*) FROM matches m
              WHERE m.status = 'running' AND EXISTS (SELECT FROM match_seats o WHERE o.match_id = m.id AND o.owner_id = s.owner_id)));
END
$$;
-- +goose StatementEnd

-- A worker plays its own semantics and every earlier one. A match in which it
-- found a seat too slow goes to a worker of another name, if there is one.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION claim_match(match uuid, worker uuid, token uuid, lease_ms integer)
RETURNS json LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    was_slow boolean;
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    UPDATE matches m
    SET status = 'running', worker_id = worker, claim_token = token, started_at = now(),
        lease_expires_at = now() + lease_ms * interval '1 millisecond'
    FROM workers w
    WHERE m.id = match AND m.status = 'pending'
      AND w.id = worker AND w.sidelined_at IS NULL AND w.semantics >= m.semantics
      AND m.engine_digest <> ALL (w.quarantined)
      AND (w.name <> m.slow_on OR NOT EXISTS (
          SELECT FROM live_workers l WHERE l.name <> w.name AND l.semantics >= m.semantics AND m.engine_digest <> ALL (l.quarantined)))
      AND NOT waits_its_turn(match)
    RETURNING m.slow_seats <> '{}' INTO was_slow;
    IF FOUND THEN
        IF was_slow THEN -- A play whose rulings stood may have been lost before it finished.
            UPDATE match_seats SET too_slow_turn = NULL WHERE match_id = match;
        END IF;
        RETURN match_assignment(match);
    END IF;
    RETURN (SELECT '"elsewhere"'::json FROM matches WHERE id = match AND status = 'pending');
END
$$;
-- +goose StatementEnd

-- Whether a check is an admission whose owner has others running in half of the
-- slots. It locks the owner, so that two claims at once count each other.
-- +goose StatementBegin
CREATE FUNCTION waits_for_its_owner(the_check uuid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    its_owner uuid := (SELECT v.owner_id FROM checks c JOIN versions v ON v.id = c.subject_id WHERE c.id = the_check AND c.kind = 'admission');
BEGIN
    IF its_owner IS NULL THEN
        RETURN false;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended('admission ' || its_owner, 0));
    RETURN (SELECT greatest(sum(slots) / 2, 1) FROM live_workers) <= (
        SELECT count(*) FROM checks c JOIN versions v ON v.id = c.subject_id
        WHERE c.status <> 'judged' AND c.status = 'running' AND c.kind = 'admission' AND v.owner_id = its_owner);
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION claim_check(the_check uuid, worker uuid, token uuid, lease_ms integer)
RETURNS json LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    claimed json;
    crowding boolean := waits_for_its_owner(the_check);
BEGIN
    UPDATE checks c
    SET status = 'running', worker_id = worker, claim_token = token,
        lease_expires_at = now() + lease_ms * interval '1 millisecond'
    FROM workers w
    WHERE c.id = the_check AND c.status = 'pending' AND NOT crowding
      AND w.id = worker AND w.sidelined_at IS NULL AND w.semantics >= c.semantics
      AND w.name <> ALL (c.avoid) AND (c.kind = 'cartridge' OR c.engine_digest <> ALL (w.quarantined))
    RETURNING c.input INTO claimed;
    RETURN coalesce(claimed, (SELECT '"elsewhere"'::json FROM checks WHERE id = the_check AND status = 'pending'));
END
$$;
-- +goose StatementEnd

-- The turn at which a seat was ruled too slow, for second plays to take as an input.
ALTER TABLE match_seats ADD too_slow_turn integer;

-- Records a play's rulings, by seat and turn. If each of those seats was too slow
-- in an earlier play they stand, and it returns true. Otherwise the match waits
-- to be played again, at no cost to its attempts.
-- +goose StatementBegin
CREATE FUNCTION rule_too_slow(match uuid, token uuid, seats integer[], turns integer[])
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    repeated boolean;
BEGIN
    SELECT seats <@ slow_seats INTO repeated FROM matches
    WHERE id = match AND claim_token = token AND status = 'running' FOR NO KEY UPDATE;
    IF repeated THEN
        UPDATE match_seats SET too_slow_turn = turns[array_position(seats, seat)] WHERE match_id = match;
    ELSIF FOUND THEN
        UPDATE matches m SET slow_seats = slow_seats || seats, slow_on = w.name FROM workers w WHERE m.id = match AND w.id = m.worker_id;
        PERFORM release_claim(match, token, '', '', false);
    END IF;
    RETURN coalesce(repeated, false);
END
$$;
-- +goose StatementEnd

-- Charges owners for a match in play. By seat, total_ms is its time so far and
-- new_ms the part not yet charged. Only a seat that has taken four times the
-- season's median is charged: its owner then rests for as long as the other
-- owners would need to have as much, and for at most an hour.
-- +goose StatementBegin
CREATE FUNCTION charge_time(match uuid, token uuid, total_ms double precision[], new_ms double precision[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    median_ms double precision;
    stretch double precision;
    charged record;
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY r.think_ms),
           greatest(count(DISTINCT r.owner_id)::double precision / (SELECT greatest(sum(slots), 1) FROM live_workers), 2)
    INTO median_ms, stretch
    FROM matches m JOIN ratings r ON r.season_id = m.season_id AND r.ranked
    WHERE m.id = match AND m.claim_token = token AND m.status = 'running';

    FOR charged IN
        SELECT owner_id, sum(new_ms[seat + 1]) * interval '1 millisecond' AS spent,
               CASE WHEN max(total_ms[seat + 1]) > 500 THEN now() END AS long_at
        FROM match_seats
        WHERE match_id = match AND total_ms[seat + 1] > 4 * median_ms AND new_ms[seat + 1] > 0
        GROUP BY owner_id ORDER BY owner_id
    LOOP
        INSERT INTO owner_rests AS r
        VALUES (charged.owner_id, now() + least(charged.spent * (stretch - 1), interval '1 hour'), charged.long_at)
        ON CONFLICT (owner_id) DO UPDATE
        SET rests_until = least(greatest(r.rests_until, now() - charged.spent) + charged.spent * stretch, now() + interval '1 hour'),
            long_at = coalesce(charged.long_at, r.long_at);
    END LOOP;
END
$$;
-- +goose StatementEnd

REVOKE EXECUTE ON FUNCTION rule_too_slow, charge_time FROM PUBLIC;
