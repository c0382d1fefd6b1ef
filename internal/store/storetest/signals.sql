-- Every table that is made from here on announces its changes, for Database.Await.
CREATE SCHEMA signals;

CREATE FUNCTION signals.announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NOTIFY changed;
  RETURN NULL;
END $$;

CREATE FUNCTION signals.watch_new_tables() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  made text;
BEGIN
  FOR made IN
    SELECT DISTINCT object_identity FROM pg_event_trigger_ddl_commands()
    WHERE command_tag = 'CREATE TABLE' AND schema_name <> 'pg_temp'
  LOOP
    EXECUTE format('CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION signals.announce()', made);
  END LOOP;
END $$;

CREATE EVENT TRIGGER watch_new_tables ON ddl_command_end WHEN TAG IN ('CREATE TABLE')
  EXECUTE FUNCTION signals.watch_new_tables();
