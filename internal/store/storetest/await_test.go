package storetest

import (
	"testing"
)

func TestAwaitWakesOnEachKindOfChange(t *testing.T) {
	db, asked := Empty(t), 0
	exec := func(statement string) {
		if _, err := db.Pool.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	exec("CREATE TABLE notes (n int PRIMARY KEY)")
	changes := []string{"INSERT INTO notes VALUES (1)", "UPDATE notes SET n = 2", "DELETE FROM notes"}
	db.Await(t, "each change", func() bool {
		if asked++; asked > len(changes) {
			return true
		}
		exec(changes[asked-1])
		return false
	})
	if asked != 4 {
		t.Errorf("asked %d times", asked)
	}
}
