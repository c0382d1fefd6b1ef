package plugin

// Labels of the five functions of a game.
const (
	Worldgen = "worldgen"
	Observe  = "observe"
	Step     = "step"
	Finish   = "finish"
	Decode   = "replay-decode"
)

// Labels lists the five in the order of a match.
func Labels() []string { return []string{Worldgen, Observe, Step, Finish, Decode} }

// ForGame returns the manifest that the contract asks of any game.
func ForGame(slug, version string) Manifest {
	name := "tb." + slug
	required := func(name, kind string) Field { return Field{name, kind, true, true} }
	optional := func(name, kind string) Field { return Field{name, kind, false, true} }
	state := required("wave_state", "string")
	return Manifest{
		ABI:       ABI,
		Name:      name,
		Version:   version,
		Component: "tb-" + slug + ".wasm",
		Functions: []Function{
			{name + "." + Worldgen, "Opens one match for each seed.", []Field{
				required("seeds", "array"),
				optional("players", "number"),
				optional("map", "object"),
				optional("maps", "array"),
				optional("max_turns", "number"),
			}},
			{name + "." + Observe, "Gives every seat of every unfinished match its view.", []Field{
				state,
				optional("refs", "array"),
			}},
			{name + "." + Step, "Plays one turn of every unfinished match.", []Field{
				state,
				required("actions", "array"),
			}},
			{name + "." + Finish, "Gives each match's ranks and scores.", []Field{state}},
			{name + "." + Decode, "Plays a replay again and gives its frames.", []Field{
				required("payload", "object"),
				optional("turn", "number"),
				optional("from", "number"),
				optional("to", "number"),
			}},
		},
	}
}
