package sandbox

// Category is how a call failed, which the guest's own code can hide.
func (e *Error) Category() string { return string(e.category) }
