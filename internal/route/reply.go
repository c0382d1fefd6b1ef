package route

// JSON is the output of a route that answers with a body alone.
type JSON[T any] struct{ Body T }

// Reply returns body as a route's output, or err.
func Reply[T any](body T, err error) (*JSON[T], error) {
	if err != nil {
		return nil, err
	}
	return &JSON[T]{body}, nil
}

// None is the input or output of a route that has none.
type None struct{}
