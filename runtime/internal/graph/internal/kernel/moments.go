package kernel

// moments are four sums of distances and then four of their squares, so that the
// additions overlap. Element i goes to sum i%4.
type moments [8]float64

// Moments returns the sum of the elements' distances from origin, and of the
// distances' squares.
func Moments[T float32 | float64](s *Set, xs []T, origin float64) (sum, squares float64) {
	var m moments
	if singles, ok := any(xs).([]float32); ok && s.moments != nil {
		for len(singles) >= 4 {
			n := min(len(singles)&^3, 1<<16)
			m = s.moments(m, &singles[0], n, origin)
			singles, xs = singles[n:], xs[n:]
		}
	}
	s0, s1, s2, s3 := m[0], m[1], m[2], m[3]
	q0, q1, q2, q3 := m[4], m[5], m[6], m[7]
	for ; len(xs) >= 4; xs = xs[4:] {
		a, b, c, d := float64(xs[0])-origin, float64(xs[1])-origin, float64(xs[2])-origin, float64(xs[3])-origin
		s0, s1, s2, s3 = s0+a, s1+b, s2+c, s3+d
		q0, q1, q2, q3 = q0+float64(a*a), q1+float64(b*b), q2+float64(c*c), q3+float64(d*d)
	}
	for _, x := range xs {
		a := float64(x) - origin
		s0, q0 = s0+a, q0+float64(a*a)
	}
	return (s0 + s1) + (s2 + s3), (q0 + q1) + (q2 + q3)
}
