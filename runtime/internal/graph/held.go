package graph

// ConstantBytes is the size of the weights as decoded, and of what Load computed from them.
func (g *Graph) ConstantBytes() (bytes int64) {
	for _, t := range g.constants {
		if t != nil {
			bytes += int64(len(t.Data))
		}
	}
	return bytes
}

// HeldBytes is what the session keeps between runs.
func (s *Session) HeldBytes() int64 { return int64(len(s.arena) + s.planBytes) }

// RunBytes is the most that a session holds during a run that is charged so much memory.
func RunBytes(charged int64) int64 { return (2*charged+spareArenaBytes)*5/4 + maxPlanBytes }
