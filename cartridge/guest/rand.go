package guest

// Rand is the splitmix64 generator. Its value is its whole state, so it is
// seeded by conversion and packed as a number.
type Rand uint64

// Next returns the next 64 random bits.
func (r *Rand) Next() uint64 {
	*r += 0x9E3779B97F4A7C15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Below returns a number from 0 to n-1, each as likely as the others.
func (r *Rand) Below(n int) int {
	const top = ^uint64(0)
	bound := uint64(n)
	for {
		// The first test spares a division on all but the highest draws.
		if v := r.Next(); v < top-bound || v < top-top%bound {
			return int(v % bound)
		}
	}
}
